"""Tell texts apart where only the order of the rows says how the words follow one another."""

import numpy as np

from heedful.data.layout import cells as coding
from heedful.data.layout.cells import ALIKE, Cells, Codes, changes, count, determines, first_rows, runs
from heedful.data.layout.names import NAME_THE_GROUPS, NAME_THE_ORDER, choice, usually
from heedful.errors import InputError

_SHORTEST_TEXT = 3  # words, for a column to pass as a text's label with no full stop to go by


def add_boundaries(
    cells: Cells, word: str, known: list[str], candidates: list[str], has_item: bool, is_numbered: bool = False
) -> list[str]:
    """The `known` columns, and those that change only where a text ends. The rows are in reading order.

    Such a column may start another version of the same words (a condition, a reader), or another item. Once items
    are known, one that starts other words may as well number the sentences of a story, so the user has to say.
    """
    groups, text = list(known), cells.key(known)
    candidates = [name for name in candidates if name not in known]
    parts = [name for name in usually(candidates, "part") if has_item]
    for name in sorted(candidates, key=lambda name: (changes(cells.codes(name)).sum(), -len(cells.levels(name)))):
        breaks = changes(cells.codes(name)) & ~changes(text)
        if not breaks.any() or not _are_text_ends(cells, word, breaks, text):
            continue
        if not _starts_versions(cells, word, text, breaks):
            if has_item and (is_numbered or determines(cells.key([*groups, *parts]), cells.codes(name))):
                continue
            if has_item:
                row = int(breaks.argmax())
                raise InputError(
                    f"Column {name!r} changes after {cells.text(word)[row]!r}, within {cells.label(groups, row)}. "
                    f"It may start a new text, or only a new sentence of the same one. "
                    + choice("group_by", f"Tell texts apart by {','.join([*groups, name])} or by {','.join(groups)}")
                )
            has_item = True
        groups.append(name)
        text = cells.key(groups)
    return groups


def _are_text_ends(cells: Cells, word: str, breaks: np.ndarray, text: Codes) -> bool:
    ends, capitals, known_breaks = cells.ends_sentence(word), cells.is_capitalised(word), changes(text)
    if ends[:-1][breaks].mean() >= 0.8:
        return True
    is_punctuated = ends[np.append(known_breaks, True)].mean() > 0.5
    if np.bincount(runs(breaks | known_breaks)).min() < _SHORTEST_TEXT:
        return False
    begin_anew = capitals[1:][breaks].all() if capitals.any() else not is_punctuated
    return bool(begin_anew) or (not is_punctuated and _starts_versions(cells, word, text, breaks))


def _starts_versions(cells: Cells, word: str, text: Codes, breaks: np.ndarray) -> bool:
    starts = first_rows(runs(breaks | changes(text)))
    stops, words = np.append(starts[1:], len(text)), cells.text(word)
    pairs = coding.neighbours_in(text[starts])
    return coding.likeness(pairs, lambda part: words[starts[part] : stops[part]]) >= ALIKE


def keep_adjacent(cells: Cells, groups: list[str], candidates: list[str]) -> list[str]:
    """Where a text's labels come up again further down, add the column that differs there, as a part or a list does."""
    groups, text = list(groups), cells.key(groups)
    blocks = runs(changes(text))
    if count(blocks) > count(text) and np.median(np.bincount(blocks)) >= _SHORTEST_TEXT:
        for name in candidates:
            if determines(blocks, cells.codes(name)) and not determines(text, cells.codes(name)):
                groups.append(name)
                text = cells.key(groups)
    if count(blocks) > count(text):
        starts = first_rows(blocks)
        row = starts[(text[starts] != blocks[starts]).argmax()]
        raise InputError(
            f"{cells.line(row)} returns to {cells.label(groups, row)} after other rows, and no column is known to "
            f"number the words. {NAME_THE_ORDER} {NAME_THE_GROUPS}"
        )
    return groups


def check_not_repeated(cells: Cells, word: str, text: Codes) -> None:
    """A second reader's rows would be scored as if the model had just read the first's."""
    order = np.argsort(text, kind="stable")
    words, sizes = cells.text(word)[order], np.bincount(text)
    for size, stop in zip(sizes, sizes.cumsum(), strict=True):
        if size < 2 * _SHORTEST_TEXT:
            continue
        listed = "\n".join(words[stop - size : stop]) + "\n"
        period = listed.count("\n", 0, (listed + listed).find(listed, 1))  # the least rotation that changes nothing
        if _SHORTEST_TEXT <= period < size:
            raise InputError(
                f"{cells.line(order[stop - size + period])} begins its text again. {NAME_THE_GROUPS} "
                "If the text does repeat itself, give none as the order (--order)."
            )
