"""A table with a word on each row: which text each row belongs to, and where in it."""

import pandas as pd

from heedful.data.lookup import find_column, named_column, numbers
from heedful.errors import InputError

_USUAL_NAMES = {  # the surest first
    "item": "item item_id story sentence_id text_id",
    "trial": "sentence sent_id item_number item_no sentence_number sentence_no trial trial_id",
    "condition": "condition cond ambiguity",
    "zone": "zone word_position word_number position word_no word_num word_pos word_index",
    "reader": "subject subj participant reader worker_id subject_id subj_id participant_id pid",
    "time": "rt reading_time meanItemRT mean_rt rt_ms reading_time_ms",
}
_NAME_THE_COLUMNS = "Name the columns that tell texts apart (--group-by, or Columns on the page)."


def usual_column(table: pd.DataFrame, role: str) -> str | None:
    """Punctuation matters only where it tells two columns apart."""
    names = _USUAL_NAMES[role].split()
    return find_column(table, names) or find_column(table, names, _letters)


def place_words(table: pd.DataFrame, words: pd.Series, group_by: str | None) -> tuple[pd.Series, pd.Series]:
    """Each row's text and position, both from 0."""
    zone = usual_column(table, "zone")
    if group_by:
        groups = [named_column(table, name) for name in group_by.split(",")]
    else:
        # With zones, each reader's rows repeat one text. Without, they must not run on from the last reader's.
        item, reader = usual_column(table, "item") or usual_column(table, "trial"), usual_column(table, "reader")
        groups = [name for name in (item, usual_column(table, "condition"), None if zone else reader) if name]
    keys = [table[name].str.strip() for name in groups]
    for key in keys:
        if (blank := key == "").any():
            raise InputError(f"Row {blank.argmax() + 1} below the header has no {key.name}. Fill it in on every row.")
    text = table.groupby(keys, sort=False).ngroup() if keys else pd.Series(0, table.index)
    if not (zone or group_by):
        _check_not_repeated(table, words, text)
    order = numbers(table[zone]) if zone else pd.Series(table.index)
    if order.isna().any():
        raise InputError(f"Row {order.isna().argmax() + 1} below the header has no zone.")
    if (clash := words != words.groupby([text, order]).transform("first")).any():
        raise InputError(
            f"Row {clash.argmax() + 1} below the header gives zone {order[clash].iloc[0]:g} of its text a second "
            f"word. {_NAME_THE_COLUMNS}"
        )
    return text, order.groupby(text).rank(method="dense").astype(int) - 1


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower().replace("#", "no")))


def _check_not_repeated(table: pd.DataFrame, words: pd.Series, text: pd.Series) -> None:
    """A second reader's rows would be scored as if the model had just read the first's."""
    listed = words.to_numpy(object)
    for rows in words.groupby(text).indices.values():
        joined = "\n".join(listed[rows]) + "\n"
        period = joined.count("\n", 0, (joined + joined).find(joined, 1))  # the least rotation that changes nothing
        if 2 < period < len(rows):
            first, again = table.iloc[rows[:period]], table.iloc[rows[period]]
            changed = table.columns[first.nunique().eq(1) & first.iloc[0].ne(again)]
            if len(changed):
                raise InputError(
                    f"Row {rows[period] + 1} below the header begins its text again, with another {changed[0]}. "
                    f"{_NAME_THE_COLUMNS}"
                )
