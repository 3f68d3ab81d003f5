"""Reading: contrast an experiment's conditions word by word."""

from typing import Any

import pandas as pd
import streamlit as st

from heedful.core.figures import plots
from heedful.core.reading import conditions
from heedful.data.lookup import find_column
from heedful.data.stimuli import own_columns
from heedful.data.word_table import usual_column
from heedful.pages.views import predictors
from heedful.pages.widgets import view
from heedful.pages.widgets.figure import show
from heedful.pages.widgets.text import literal, note

_MOST_CONDITIONS, _MOST_WORDS_QUOTED = 12, 60
_ANCHOR_COLUMNS = ("critical_word", "critical", "disambPosition_0idx", "critical_position", "region")


def draw(stimuli: pd.DataFrame, table: pd.DataFrame, bar: Any) -> None:
    groupings = [name for name in own_columns(stimuli) if 1 < stimuli[name].nunique() <= _MOST_CONDITIONS]
    if not groupings:
        st.info(
            f"To contrast conditions, upload a table with a column of 2 to {_MOST_CONDITIONS} conditions, and one "
            "that marks the critical word or region."
        )
        return
    predictor, y_title, meaning = predictors.choose(table, bar)
    with bar:
        by = view.choice("Condition", "condition", groupings, usual_column(stimuli[groupings], "condition"), width=160)
        anchor, count_from = _choose_anchor(stimuli)
    result = conditions.contrast(table, predictor, by, anchor, count_from)
    if left_out := result.attrs.get("texts_left_out"):
        st.warning(
            f"{literal(anchor)} points to no word in {len(left_out):,} of the texts, which are left out. "
            f"Counting from 1: {', '.join(str(text + 1) for text in left_out[:10])}."
        )
    x_title = anchor or "Word number"
    if anchor and pd.api.types.is_numeric_dtype(result["step"]):
        x_title = "Words from the critical word"
    chart = plots.curves(result, "step", "mean", "condition", f"{predictor} by {by}", x_title, y_title)
    show(chart, "conditions", meaning + " Bands are 95% intervals over texts." * bool(result["low"].notna().any()))
    is_critical = (conditions.steps(table, anchor, count_from) == 0).fillna(False) & bool(anchor)
    for name, rows in table.groupby(by, sort=False):
        words = predictors.in_order(rows[rows["text_id"] == rows["text_id"].iloc[0]])["word"][:_MOST_WORDS_QUOTED]
        note(f"{name}: " + " ".join(words.mask(is_critical[words.index], "[" + words + "]")))


def _choose_anchor(stimuli: pd.DataFrame) -> tuple[str | None, int]:
    """The column to align on, and where its word numbers start, if it holds those."""
    titles = {"": "The first word"} | {name: name for name in own_columns(stimuli)}
    if not (anchor := view.choice("Align on", "align", titles, find_column(stimuli, _ANCHOR_COLUMNS), width=200)):
        return None, 0
    cells = stimuli[anchor]
    is_number = cells.str.isdecimal().all() and cells.groupby(stimuli["text_id"]).nunique().max() == 1
    return anchor, view.segments("Words count from", "count_from", [0, 1]) if is_number else 0
