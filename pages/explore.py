"""One utterance: attention beside ranked importance."""

import math
from typing import Any

import streamlit as st

from heedful.core.analysis import analyze
from heedful.core.scores import SCORES
from heedful.pages.views import why
from heedful.pages.widgets import controls, picker, resources, view
from heedful.pages.widgets.figure import show
from heedful.pages.widgets.sentence import shaded
from heedful.pages.widgets.text import counted, note

text, model = picker.pick(), resources.model()
sentence, bar = st.container(), controls.row()

with bar:
    tab = view.tabs({"map": "Overview", "heads": "All heads", "arcs": "Arcs", "why": "Why this score"})
    method = controls.method()
    if method in ("kl", "kl-adjusted"):
        view.control(
            st.toggle, "Adjust for position", "adjusted", method == "kl-adjusted", help=SCORES["kl-adjusted"].meaning,
            store=lambda on: {"method": "kl-adjusted" if on else "kl"},
        )  # fmt: skip
    score, layer, head, hide_first = SCORES[method], -1, None, False
    if tab in ("map", "arcs") or score.uses_layer:
        layer, head = controls.layer(model), controls.head_or_mean(model)
    if tab != "why":
        hint = "The first token is a sink: it soaks up spare attention."
        hide_first = view.switch("Hide first token", "hide_first", help=hint)
    with st.popover("Options", icon=":material/tune:"):
        with controls.row():
            unit = view.segments("Unit", "unit", {"token": "Tokens", "word": "Words"})
            ranked = view.segments("Bars", "order", {"rank": "Ranked", "sentence": "Sentence order"}) == "rank"
        bos = view.switch(
            "Put the start token first", "bos", help="It takes over as the sink, and gives the first token a surprisal."
        )
        kl_options = controls.kl_options(model)

analysis = analyze(text, model, bos)
options: dict[str, Any] = controls.prediction(analysis, score.uses_target) if score.explains_prediction else {}
if score.compares_layers:
    options = kl_options
elif score.uses_layer:
    options = {name: value for name, value in {"layer": layer, "head": head}.items() if name in score.options}

importance = analysis.figure("importance", method=method, unit=unit, ranked=ranked, **options)
scores = importance.table
with sentence:
    shaded(text, scores)

if tab == "map":
    left, right = st.columns([3, 2], gap="medium")
    with left:
        figure, last = st.container(), len(scores) - 1
        start, last = view.span("Positions shown", "span", 0, last) if last >= 40 else (0, last)
        span = (start or analysis.first_position, last + 1)
        with figure:
            chart = analysis.figure("attention", layer=layer, head=head, unit=unit, hide_first=hide_first, span=span)
            show(chart, "attention", f"Each row shows how one {unit} divides its attention.")
    with right:
        if scores["score"].fillna(0).eq(0).all():
            st.info(f"{score.title} finds nothing to rank here. Type a longer text, or change the options.")
        elif "residual" in scores.attrs:
            residual = f"The shares miss their total by {scores.attrs['residual']:.3f}."
            show(importance, "importance", f"{score.meaning} {residual}")
        else:
            show(importance, "importance", score.meaning)
elif tab == "heads":
    caption = "Each triangle is one head's attention map. Click one to open it, or choose it under Overview."
    show(analysis.figure("heads", hide_first=hide_first), "heads", caption, controls.open_head)
elif tab == "why":
    why.draw(analysis, kl_options)
elif (chart := analysis.figure("arcs", layer=layer, head=head, unit=unit, hide_first=hide_first)).table.empty:
    st.info(f"No {unit} here has an earlier one to attend to. Type a longer text.")
else:
    hint = " Hide the first token to see the rest." * bool((chart.table["key"] == analysis.first_position).mean() > 0.1)
    show(chart, "arcs", f"An arc joins a {unit} to an earlier one that it attends to; thicker is stronger.{hint}")

summary = f"{counted(len(analysis.ids), 'token')}."
if not math.isnan(perplexity := analysis.perplexity()):
    summary += f" Perplexity {perplexity:,.1f}: lower means that the model finds the text more predictable."
note(f"{summary} Attention shows where the model looks, not what its prediction rests on; the Methods page tests that.")
