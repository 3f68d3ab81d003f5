"""Tell texts apart where a column numbers their words: one text has one word for each number."""

import numpy as np
import pandas as pd

from heedful.data.layout.cells import Cells, Codes, changes, coded, combined, count, determines, first_rows, runs
from heedful.data.layout.names import NAME_THE_GROUPS
from heedful.data.layout.order import continues, is_in_reading_order
from heedful.errors import InputError


def text_labels(cells: Cells, word: str, numbers: np.ndarray, candidates: list[str]) -> list[str]:
    """The columns that keep their value from one word of a text to the next."""
    if is_in_reading_order(numbers, cells.codes(word)):
        onward = continues(numbers)
        return [name for name in candidates if not changes(cells.codes(name))[onward].any()]
    return [name for name in candidates if _keeps_texts_whole(cells.codes(name), numbers)]


def _keeps_texts_whole(column: Codes, numbers: np.ndarray) -> bool:
    """For scattered rows: under each value, no word number is commoner than the one before it."""
    counts = pd.DataFrame({"value": column, "number": numbers}).value_counts()
    later = counts[counts.index.get_level_values("number") > numbers.min()]
    values, places = (later.index.get_level_values(level) for level in ("value", "number"))
    before = counts.reindex(pd.MultiIndex.from_arrays([values, places - 1]), fill_value=0)
    return bool((later.to_numpy() <= before.to_numpy()).all())


def group_numbered(
    cells: Cells, word: str, place: Codes, numbers: np.ndarray, known: list[str], labels: list[str]
) -> tuple[list[str], Codes]:
    """The `known` columns and as few of the `labels` as it takes, and each row's text by them."""
    words = cells.codes(word)

    def fits(text: Codes) -> bool:
        return determines(combined(text, place), words)

    if fits(text := cells.key(known)):
        return known, text
    if not fits(text := cells.key([*known, *labels])):
        if not is_in_reading_order(numbers, words):
            raise clash(cells, word, cells.key(known), place, numbers)
        steps = np.diff(numbers)
        starts_again = (steps < 0) | ((steps == 0) & changes(words))
        return known, combined(text, runs(starts_again))

    # A reader or a trial says little about the word, and would keep one reader's rows from completing another's.
    spellings = combined(place, words)
    kept = sorted(labels, key=lambda name: -count(combined(spellings, cells.codes(name))))
    for name in list(kept):
        if fits(cells.key([*known, *(other for other in kept if other != name)])):
            kept.remove(name)
    groups = [*known, *(name for name in labels if name in kept)]
    return groups, cells.key(groups)


def clash(cells: Cells, word: str, text: Codes, place: Codes, numbers: np.ndarray) -> InputError:
    slot, words = combined(text, place), cells.text(word)
    first = words[first_rows(slot)][slot]
    row = int((first != words).argmax())
    return InputError(
        f"{cells.line(row)} gives word {numbers[row]:g} of its text as {words[row]!r}, but an earlier row has "
        f"{first[row]!r}. {NAME_THE_GROUPS} If the numbers start again inside a text, name each column that "
        "orders its words (--order)."
    )


def places(columns: list[np.ndarray]) -> Codes:
    """Codes that rise with the first column, then the second, and so on."""
    order = np.lexsort(columns[::-1])
    place = np.empty(len(order), int)
    place[order] = runs(np.any([changes(column[order]) for column in columns], axis=0))
    return place


def each_text_starts_again(text: Codes, numbers: np.ndarray) -> bool:
    starts = pd.Series(numbers).groupby(text).min()
    return len(starts) > 1 and count(coded(starts.to_numpy())) <= max(len(starts) / 2, 1)
