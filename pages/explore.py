"""One utterance: attention beside ranked importance."""

import math
from typing import Any

import streamlit as st

from heedful.core.analysis import analyze
from heedful.core.figures import kinds
from heedful.core.provenance import settings_of
from heedful.core.scores import SCORES
from heedful.pages.views import why
from heedful.pages.widgets import controls, picker, resources, view
from heedful.pages.widgets.figure import show
from heedful.pages.widgets.sentence import shaded, standing
from heedful.pages.widgets.text import counted, note

ZOOM_FROM = 41  # tokens or words
UNITS, ORDERS = {"token": "Tokens", "word": "Words"}, {"rank": "Ranked", "sentence": "Sentence order"}

text, model = picker.pick(), resources.model()
sentence, bar = st.container(), controls.row()

with bar:
    tab = view.tabs({"map": "Overview", "heads": "All heads", "arcs": "Arcs", "why": "Why this score"})
    method = controls.method()
    if method in ("kl", "kl-adjusted"):
        view.control(
            st.toggle, "Divide by log position", "adjusted", method == "kl-adjusted",
            help=SCORES["kl-adjusted"].meaning, store=lambda on: {"method": "kl-adjusted" if on else "kl"},
        )  # fmt: skip
    score, has_map = SCORES[method], tab in ("map", "arcs")
    layer = controls.layer(model) if has_map or score.uses_layer else -1
    head = controls.head_or_mean(model) if has_map or score.uses_head else None
    hint = "The first token is a sink: it soaks up spare attention."
    hide_first = tab != "why" and view.switch("Hide first token", "hide_first", help=hint)
    with st.popover("Options", icon=":material/tune:"):
        unit, ranked = "token", True
        if tab != "why":
            with controls.row():  # positions in one unit mean nothing in the other
                unit = view.segments("Unit", "unit", UNITS, store=lambda new: {"unit": new, "span": None, "mark": None})
                ranked = tab != "map" or view.segments("Bars", "order", ORDERS) == "rank"
        bos = controls.start_token()
        kl_options = controls.kl_options(model) if score.compares_layers or tab == "why" else {}

analysis = analyze(text, model, bos)
options: dict[str, Any] = controls.score_options(score, layer, head, kl_options)
if score.explains_prediction:
    options |= controls.prediction(analysis, with_target=score.uses_target)
scores = analysis.scores(method, unit, **options)

if tab == "why":
    marked: int | None = why.draw(analysis, scores, kl_options)
else:
    marked = view.read("mark", None, {str(position): position for position in scores["position"]}.__getitem__)
with sentence:
    shaded(text, scores, marked)
    if marked is not None and tab != "why":
        note(standing(scores, marked))

if tab == "map":
    left, right = st.columns([3, 2], gap="medium")
    with left:
        figure, last = st.container(), len(scores) - 1
        start, last = view.span("Positions shown", "span", 0, last) if len(scores) >= ZOOM_FROM else (0, last)
        span = (start or analysis.first_position, last + 1)  # the start token comes with the text's first
        with figure:
            chart = kinds.attention(analysis.attention(layer, head, unit, hide_first, span))
            show(chart, "attention", f"Each row shows how one {unit} divides its attention.")
    with right:
        if scores["score"].fillna(0).eq(0).all():
            st.info(f"{score.title} finds nothing to rank here. Type a longer text, or change the options.")
        else:
            caption = score.meaning
            if score.has_residual:
                caption += f" The shares miss their total by {settings_of(scores)['residual']:.3f}."
            show(kinds.importance(scores, ranked), "importance", caption)
elif tab == "heads":
    caption = "Each triangle is one head's attention map. Click one to open it, or choose it under Overview."
    show(analysis.figure("heads", hide_first=hide_first), "heads", caption, controls.open_head)
elif tab == "arcs":
    chart = analysis.figure("arcs", layer=layer, head=head, unit=unit, hide_first=hide_first)
    caption = f"An arc joins a {unit} to an earlier one that it attends to; thicker is stronger."
    if (chart.table["key"] == analysis.first_position).mean() > 0.1:
        caption += " Hide the first token to see the rest."
    if chart.table.empty:
        st.info(f"No {unit} here has an earlier one to attend to. Type a longer text.")
    else:
        show(chart, "arcs", caption, wide=len(scores) > 20)

summary = f"{counted(len(analysis.ids), 'token')}."
if not math.isnan(perplexity := analysis.perplexity()):
    summary += f" Perplexity {perplexity:,.1f}: lower means that the model finds the text more predictable."
note(f"{summary} Attention shows where the model looks, not what its prediction rests on; the Methods page tests that.")
