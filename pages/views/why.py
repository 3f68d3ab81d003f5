"""Explore: why one token has its KL."""

import math
from typing import Any

import streamlit as st

from heedful.core.analysis import Analysis
from heedful.core.figures import kinds
from heedful.core.why import why
from heedful.pages.widgets import controls
from heedful.pages.widgets.figure import show
from heedful.pages.widgets.text import note


def draw(analysis: Analysis, kl_options: dict[str, Any]) -> None:
    kl = analysis.scores("kl", **kl_options)
    with controls.row():
        position = controls.token("Token", "token", kl["token"].tolist(), int(kl["score"].fillna(0).argmax()))
        score, rank = kl["score"][position], kl["rank"][position]
        note(
            "It is dropped."
            if math.isnan(score)
            else f"Its divergence is {score:.3f} nats, rank {rank} of {len(kl):,}."
        )
    tables = why(analysis, position, **kl_options)
    distributions, by_layer = kinds.why_distributions(tables.distributions), kinds.why_by_layer(tables.by_layer)
    left, right = st.columns([3, 2], gap="medium")
    with left:
        show(distributions, "distributions", "KL is high when the two layers put their weight on different tokens.")
    with right:
        show(by_layer, "layers", "The same comparison with each layer in turn shows where the change happens.")
