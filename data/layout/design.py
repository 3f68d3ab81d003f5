"""The experiment behind the texts: which are versions of one item, what sets those apart, and who read them."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from heedful.data.layout import cells as coding
from heedful.data.layout.cells import ALIKE, Cells, Codes, changes, coded, combined, count, determines, first_rows
from heedful.data.layout.names import usually

MOST_CONDITIONS = 12
_MORE_ALIKE = 0.2  # than texts of different items, which may share a template


def find_item(copies: Cells, wordings: list[list[str]], wording: Codes, named: list[str]) -> list[str]:
    """`copies` has a row for each copy of a text, and the columns that are constant along one."""
    if named and not determines(copies.key(named), wording):
        return named
    distinct, found = first_rows(wording), []
    for name in copies.names:
        if not determines(wording, copies.codes(name)):
            continue
        item = _own_where_missing(copies, [name], wording)[distinct]
        if 1 < count(item := coded(item)) < len(distinct):
            within, across = (
                coding.likeness(pairs, lambda index: wordings[distinct[index]])
                for pairs in (coding.neighbours_in(item), coding.neighbours_across(item))
            )
            if within >= max(ALIKE, across + _MORE_ALIKE):
                found.append((count(item), name))
    if found:
        return [min(found)[1]]
    numbering = [*usually(copies.names, "sentence"), *usually(copies.names, "trial")]
    return named or [name for name in numbering if _numbers_items(copies, name, wording)][:1]


def _numbers_items(copies: Cells, name: str, wording: Codes) -> bool:
    """A trial's number may be no more than its place in a session, or in a part."""
    column = copies.codes(name)
    is_sentence = bool(usually([name], "sentence"))
    return determines(wording, column) and (determines(column, wording) or (is_sentence and count(column) > 2))


def _own_where_missing(copies: Cells, names: list[str], wording: Codes) -> Codes:
    """Fillers often have no item."""
    is_missing = np.all([copies.is_missing(name) for name in names], axis=0)
    return combined(copies.key(names), np.where(is_missing, wording + 1, 0))


def item_codes(copies: Cells, item: list[str], wording: Codes) -> Codes:
    """Copies with the same wording are always one item, or the regression would take them for independent."""
    if not item:
        return wording
    labelled, size = _own_where_missing(copies, item, wording), count(wording)
    links = coo_array((np.ones(len(wording)), (wording, size + labelled)), (size + count(labelled),) * 2)
    return coded(connected_components(links, directed=False)[1][wording])


def find_conditions(copies: Cells, items: Codes, wording: Codes, named: list[str], taken: list[str]) -> list[str]:
    """The `named` columns, and any other factor that it takes to tell an item's versions apart."""
    found = []
    versions = combined(items, copies.key(name for name in named if name in copies.names))
    # Of two that do as well, the one that stays the same for long is likelier to be a list or a reader.
    for name in sorted(copies.names, key=lambda name: (len(copies.levels(name)), -changes(copies.codes(name)).sum())):
        column = copies.codes(name)
        is_factor = name not in taken and count(column) <= MOST_CONDITIONS and determines(wording, column)
        # A factor's levels come up in several items, unlike the sentence itself or its critical word.
        if is_factor and count(combined(items, column)) >= 2 * count(column) and not determines(versions, column):
            found.append(name)
            versions = combined(versions, column)
    return [*named, *(name for name in copies.names if name in found)]


def find_reader(cells: Cells, text: Codes, position: np.ndarray, candidates: list[str]) -> list[str]:
    """The column that tells apart the rows of one word, and keeps its value along a text."""
    slot = combined(text, position)
    if count(slot) == len(cells):
        return []
    for name in sorted(candidates, key=lambda name: len(cells.levels(name))):
        column = cells.codes(name)
        if count(combined(slot, column)) == len(cells) and 2 * count(combined(text, column)) <= len(cells):
            return [name]
    return []
