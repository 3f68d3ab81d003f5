"""One utterance: attention beside ranked importance."""

import math
from typing import Any

import streamlit as st

from heedful.core.analysis import analyze
from heedful.core.figures import kinds
from heedful.core.scores import KL_OPTIONS, SCORES
from heedful.pages.widgets import controls, picker, resources, view
from heedful.pages.widgets.figure import show
from heedful.pages.widgets.sentence import shaded
from heedful.pages.widgets.text import note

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
    layer, head = controls.layer(model), controls.head_or_mean(model)
    hide_first = view.switch(
        "Hide first token", "hide_first", help="The first token is a sink: it soaks up spare attention."
    )
    with st.popover("Options", icon=":material/tune:"):
        with controls.row():
            unit = view.segments("Unit", "unit", {"token": "Tokens", "word": "Words"})
            ranked = view.segments("Bars", "order", {"rank": "Ranked", "sentence": "Sentence order"}) == "rank"
        bos = view.switch(
            "Put the start token first", "bos", help="It takes over as the sink, and gives the first token a surprisal."
        )
        kl_options = controls.kl_options(model)

score, analysis = SCORES[method], analyze(text, model, bos)
options: dict[str, Any] = controls.prediction(analysis) if score.has_target else {}
if score.options == KL_OPTIONS:
    options = kl_options
elif "layer" in score.options:
    options = {name: value for name, value in {"layer": layer, "head": head}.items() if name in score.options}

importance = kinds.importance(analysis, method, unit, ranked, **options)
scores = importance.table
with sentence:
    shaded(text, scores)

if tab == "map":
    left, right = st.columns([3, 2], gap="medium")
    with left:
        figure, size = st.container(), len(analysis.labels(unit))
        start, last = view.span("Positions shown", "span", 0, size - 1) if size > 40 else (0, size - 1)
        with figure:
            chart = kinds.attention(analysis, layer, head, unit, hide_first, (start, last + 1))
            show(
                chart,
                "attention",
                f"Each row shows how one {unit} shares its attention between itself and those before it.",
            )
    with right:
        if scores["score"].fillna(0).eq(0).all():
            st.info(f"{score.title} finds nothing to rank here. Type a longer text, or change the options.")
        else:
            residual = (
                f" The shares miss their total by {scores.attrs['residual']:.3f}." if "residual" in scores.attrs else ""
            )
            show(importance, "importance", score.meaning + residual)
elif tab == "heads":
    show(
        kinds.heads(analysis, hide_first),
        "heads",
        "Each triangle is one head's attention map. Click one to open it, or choose its layer and head above.",
        lambda point: view.put(layer=int(point[0]), head=int(point[1]), view=None),
    )
elif tab == "arcs":
    show(
        kinds.arcs(analysis, layer, head, unit, hide_first),
        "arcs",
        f"An arc joins a {unit} to an earlier one that it attends to; thicker is stronger.",
    )
else:
    kl = analysis.scores("kl", **kl_options)
    with controls.row():
        position = controls.token("Token", "token", kl["token"].tolist(), int(kl["score"].fillna(0).argmax()))
        chosen = kl.iloc[position]
        note(
            "This token is dropped."
            if math.isnan(chosen["score"])
            else f"Its divergence is {chosen['score']:.3f} nats, rank {chosen['rank']} of {len(kl):,}."
        )
    left, right = st.columns([3, 2], gap="medium")
    distributions, by_layer = kinds.why(analysis, position, **kl_options)
    with left:
        show(distributions, "distributions", "KL is high when the two layers put their weight on different tokens.")
    with right:
        show(by_layer, "layers", "The same comparison with each layer in turn shows where the change happens.")

perplexity = analysis.perplexity()
surprise = (
    ""
    if math.isnan(perplexity)
    else f" Perplexity {perplexity:,.1f}: lower means that the model finds the text more predictable."
)
note(
    f"{len(analysis.ids):,} token{'s' * (len(analysis.ids) > 1)}.{surprise} Attention shows where the model looks, "
    "not what its prediction rests on; the Methods page tests that."
)
