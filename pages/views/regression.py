"""Reading: do the predictors explain reading times?"""

from collections.abc import Hashable
from typing import Any

import pandas as pd
import streamlit as st

from heedful.core.figures import plots
from heedful.data.stimuli import items, own_columns, reading_times
from heedful.data.word_table import usual_column
from heedful.pages.views.predictors import SUFFIXES
from heedful.pages.widgets import view
from heedful.pages.widgets.figure import show
from heedful.pages.widgets.working import remember

_PANELS = {"gain": "Held-out gain (nats)", "effect": "Effect (ms per SD)"}


def draw(stimuli: pd.DataFrame, table: pd.DataFrame, key: Hashable, bar: Any) -> None:
    """`key` changes when `table` does."""
    with bar:
        titles = {"": "None"} | {name: name for name in own_columns(stimuli)}
        column = view.choice("Reading times", "rt", titles, usual_column(stimuli, "time"), width=200)
        hint = "The predictors add up over a word's tokens, so they mostly count them."
        control = view.switch("Control for tokens per word", "control", True, help=hint)
    if not column:
        st.info("Choose the column of reading times above. It needs an uploaded table with a word a row, and items.")
        return
    from heedful.core.reading.regression import regress, shift_warning  # statsmodels is slow to import

    times = reading_times(stimuli, column)
    if warning := shift_warning(stimuli, times):
        st.warning(warning)
    result = remember("regression", (key, column, control), lambda: regress(table, times, items(stimuli), control))
    show(
        plots.intervals(result, result["predictor"].tolist(), _PANELS, "Each predictor, added to the baseline"),
        "regression",
        "A gain in log-likelihood above zero means that the predictor helps; its effect is per standard deviation. The "
        "baseline has length, frequency and surprisal of the word and the two before, and place in the sentence. "
        f"Folds and 95% intervals go by item. {SUFFIXES}",
    )
