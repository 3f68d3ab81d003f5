"""Heads: a map of what each head does, beside the chosen one's attention."""

from typing import Any

import streamlit as st

from heedful.core import heads
from heedful.core.analysis import Analysis
from heedful.core.figures import kinds, maps
from heedful.pages.views import ablation
from heedful.pages.widgets import controls, view
from heedful.pages.widgets.figure import show

_ROLES = {
    "previous": ("Previous-token score", "On repeated random tokens: attention to the token just before."),
    "duplicate": ("Duplicate-token score", "On repeated random tokens: attention to the earlier copy."),
    "induction": ("Induction score", "On repeated random tokens: attention to what followed the earlier copy."),
}
_MEASURES = _ROLES | {
    "sink": ("Sink share", "On this text: mean attention to the first token."),
    "entropy": ("Entropy", "On this text: how widely attention is spread, in nats."),
    "distance": ("Attention distance", "On this text: how many tokens away attention reaches on average."),
    "kl": ("KL from the first layer", "On this text: mean KL from the first layer's attention to this one, in nats."),
}


def choose_head(analysis: Analysis, bar: Any) -> tuple[int, int]:
    """By default the previous-token head, whose pattern is the easiest to read."""
    first_layer, first_head = heads.strongest(analysis, "previous")
    with bar:
        layer, head = controls.layer(analysis.model, default=first_layer), controls.head(analysis.model, first_head)
        st.button("Ablate this head", on_click=ablation.add, args=[f"{layer}.{head}"])
    return layer, head


def draw(analysis: Analysis, bar: Any) -> None:
    with bar:
        measure = view.choice("Measure", "measure", {name: title for name, (title, _) in _MEASURES.items()}, width=220)
    layer, head = choose_head(analysis, bar)
    title, meaning = _MEASURES[measure]
    table = heads.roles(analysis.model) if measure in _ROLES else heads.behaviour(analysis)
    left, right = st.columns(2, gap="medium")
    with left:
        if table[measure].isna().all():
            st.info(f"{title} needs a second token. Type a longer text.")
        else:
            chart = maps.head_map(table, measure, f"{title} of each head", title, [(layer, head)])
            show(chart, "roles", f"{meaning} Click a head to open it.", controls.open_head)
    with right:
        chart = kinds.attention(analysis.attention(layer, head))
        show(chart, "attention", "The chosen head on this text: each row is one token's attention.")
