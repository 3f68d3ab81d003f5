"""Search and filter utterances."""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_

import pandas as pd

from heedful.columns import single_values


def search(
    utterances: pd.DataFrame,
    query: str = "",
    values: Mapping[str, Sequence[str]] | None = None,
    ranges: Mapping[str, tuple[float, float]] | None = None,
) -> pd.DataFrame:
    """Rows that hold the query in any case and with either apostrophe, and pass every filter. The index is kept."""
    keep = pd.Series(True, utterances.index)
    for column, wanted in (values or {}).items():
        if wanted:
            cells = utterances[column].drop_duplicates()
            options = single_values(cells, column)
            keep &= utterances[column].isin(cells[options.index[options.isin(wanted)]])
    for column, (low, high) in (ranges or {}).items():
        keep &= utterances[column].replace("", None).astype(float).between(low, high)
    if query := query.strip():
        spellings = {query, query.replace("’", "'"), query.replace("'", "’")}
        keep &= reduce(or_, (utterances["text"].str.contains(each, case=False, regex=False) for each in spellings))
    return utterances if keep.all() else utterances[keep]
