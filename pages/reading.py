"""Stimuli in, per-word predictors and their regression out."""

import streamlit as st

from heedful.core.reading.predictors import missing_note, predictors
from heedful.data.word_table import usual_column
from heedful.pages.views import conditions, regression
from heedful.pages.views.predictors import draw_along, draw_correlations, draw_formulations
from heedful.pages.widgets import controls, resources, view
from heedful.pages.widgets.figure import table_downloads
from heedful.pages.widgets.stimuli import choose_stimuli
from heedful.pages.widgets.text import counted, note
from heedful.pages.widgets.working import remember

VIEWS = {
    "conditions": "Conditions",
    "text": "Along a text",
    "maps": "Formulations",
    "correlations": "Correlations",
    "regression": "Regression",
}

model, top, below = resources.model(), controls.row(), st.container()
with top:
    source, stimuli = choose_stimuli(below)
key = source, model.source
table = remember("predictors", key, lambda: predictors(stimuli, model))
stimuli = table.iloc[:, : stimuli.shape[1]]  # under the names that they have beside the predictors
with top:
    table_downloads(table, "predictors", "predictors", ("tsv", "csv", "json"), "Words, ")
size = f"{counted(len(table), 'word')} in {counted(table['text_id'].nunique(), 'text')}"
note(f"{size}, one row a word. {missing_note(model)}")
bar = controls.row()
with bar:
    tab = view.tabs(VIEWS, default="conditions" if usual_column(stimuli, "condition") else "text")

if tab == "conditions":
    conditions.draw(stimuli, table, bar)
elif tab == "text":
    draw_along(table, bar)
elif tab == "maps":
    draw_formulations(table, model, bar)
elif tab == "correlations":
    draw_correlations(table)
else:
    regression.draw(stimuli, table, key, bar)
