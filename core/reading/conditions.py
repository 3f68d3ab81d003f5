"""Contrast experimental conditions word by word."""

import pandas as pd

from heedful.core.intervals import mean_with_interval
from heedful.errors import InputError

_BEFORE, _AFTER = 3, 4
_MARKS = ".,;:!?…\"'“”„‘‚«»¿¡()[]–—"


def steps(table: pd.DataFrame, anchor: str | None = None, count_from: int = 0) -> pd.Series:
    """Each word's place on a common axis: its distance from the critical word, or its region.

    `anchor` names a column that holds the critical word's number (counted from `count_from`), the word
    itself, a 0/1 mark on it, or each word's region. Without one, texts are aligned on their first word.
    """
    position, texts = table["word_position"], table["text_id"]
    if anchor is None:
        return position
    cells = table[anchor].astype(str).str.strip()
    if cells.groupby(texts).nunique().max() > 1:
        if not cells.str.lower().isin(["", "0", "1", "true", "false"]).all():
            return cells.mask(cells == "")
        is_critical = cells.str.lower().isin(["1", "true"])
    elif (numbers := pd.to_numeric(cells, errors="coerce")).notna().any():
        is_critical = position == numbers - count_from
    else:
        bare = [column.str.lower().str.replace("’", "'").str.strip(_MARKS) for column in (table["word"], cells)]
        is_critical = bare[0] == bare[1]
    if not is_critical.any():
        raise InputError(f"Column {anchor!r} does not point to a word in any text.")
    distance = position - position.where(is_critical).groupby(texts).transform("min")
    return distance.where(distance.between(-_BEFORE, _AFTER)).astype("Int64")


def contrast(
    table: pd.DataFrame, predictor: str, condition: str, anchor: str | None = None, count_from: int = 0
) -> pd.DataFrame:
    """The predictor's mean for each condition and step, with a 95% interval over texts."""
    wording = table["word"].groupby(table["text_id"]).agg(" ".join)  # readers' copies of a text count once
    placed = pd.DataFrame(
        {
            "condition": table[condition],
            "step": steps(table, anchor, count_from),
            "text": table["text_id"].map(pd.Series(pd.factorize(wording)[0], wording.index)),
            "value": table[predictor],
        }
    )
    by_text = placed.groupby(["condition", "step", "text"], sort=False)["value"].mean()
    rows = [
        (*key, len(values), *mean_with_interval(values.to_numpy()))
        for key, values in by_text.groupby(["condition", "step"], sort=False)
    ]
    result = pd.DataFrame(rows, columns=["condition", "step", "texts", "mean", "low", "high"])
    if pd.api.types.is_numeric_dtype(result["step"]):
        result = result.sort_values(["step", "condition"], ignore_index=True)
    result.attrs = table.attrs | {"predictor": predictor, "aligned_on": anchor or "first word"}
    if unplaced := set(table["text_id"]) - set(table["text_id"][placed["step"].notna()]):
        result.attrs["texts_left_out"] = tuple(sorted(unplaced))
    return result
