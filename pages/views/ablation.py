"""Heads: what breaks without some of them."""

import math
from typing import Any

import streamlit as st

from heedful.core import heads
from heedful.core.analysis import Analysis, analyze
from heedful.core.compare import compare_predictions, compare_tokens
from heedful.core.figures import maps, plots
from heedful.core.figures.theme import numbered
from heedful.core.model.ablation import parse_heads
from heedful.core.provenance import settings_of
from heedful.pages.widgets import controls, view
from heedful.pages.widgets.figure import show
from heedful.pages.widgets.text import nats

_RANK_UNASKED_UP_TO = 40  # tokens; ranking runs the model once for each head


def add(head: str) -> None:
    """Open this view with one more head ablated."""
    chosen = [name for name in view.get("ablate").split("|") if name]
    view.put(view="ablate", ablate=list(dict.fromkeys([*chosen, head])))


def draw(intact: Analysis, bar: Any) -> None:
    model = intact.model
    names = [f"{layer}.{head}" for layer in range(model.n_layers) for head in range(model.n_heads)]
    with bar:
        chosen = view.several("Ablated heads, as layer.head", "ablate", names, placeholder="None", width=360)
        rank = view.switch("Rank all heads", "rank", len(intact.ids) <= _RANK_UNASKED_UP_TO)
    ablated = analyze(intact.text, model, intact.bos, parse_heads(",".join(chosen)))
    options = controls.prediction(intact, with_contrast=False)

    def toggle(point: list[Any]) -> None:
        view.put(ablate=sorted(set(chosen) ^ {f"{int(point[0])}.{int(point[1])}"}, key=names.index))

    left, right = st.columns(2, gap="medium") if rank else (st.container(), st.container())
    with right:
        _draw_changes(intact, ablated, options)
    if rank:
        with left:
            effects = heads.effects(intact, **options).sort_values("effect", ascending=False)
            top = ", ".join(f"{row.layer}.{row.head}" for row in effects[:5].itertuples())
            title, name = "Effect of ablating each head alone", "KL of the prediction (nats)"
            chart = maps.head_map(effects, "effect", title, name, sorted(ablated.ablated))
            show(chart, "effects", f"Largest first: {top}. Click a head to ablate or restore it.", toggle)


def _draw_changes(intact: Analysis, ablated: Analysis, prediction: dict[str, Any]) -> None:
    target = intact.explain(**prediction).target
    table = compare_predictions(intact, ablated, prediction["position"], continuation=target.wanted)
    sides, outcome = {"a": "Intact"}, "No head is ablated yet. Choose some above to see what changes."
    if ablated.ablated:
        sides["b"], outcome = "Ablated", f"Ablation moves the prediction by {nats(settings_of(table)['kl'])} of KL."
        if not math.isnan(before := intact.perplexity()):
            outcome += f" The text's perplexity goes from {before:,.1f} to {ablated.perplexity():,.1f}."
    chart = plots.series(
        table, table["token"].tolist(), sides, "What comes next, the continuation first", "Probability", height=220
    )
    show(chart, "prediction", outcome)
    scores = compare_tokens(intact, ablated)
    chart = plots.series(scores, numbered(scores["token"].tolist()), sides, "KL importance", "KL (nats)", height=220)
    show(chart, "importance", "Ablating a head zeroes its output, which changes attention in later layers only.")
