"""What heads do, how one is computed, and what breaks without it."""

import math
from typing import Any

import streamlit as st

from heedful.core import heads
from heedful.core.analysis import analyze
from heedful.core.compare import compare_predictions
from heedful.core.figures import kinds, maps, plots
from heedful.core.figures.theme import numbered
from heedful.core.model.network import parse_heads
from heedful.pages.widgets import controls, picker, resources, view, walkthrough
from heedful.pages.widgets.figure import show

ROLES = {
    "previous": ("Previous-token score", "On repeated random tokens: attention to the token just before."),
    "duplicate": ("Duplicate-token score", "On repeated random tokens: attention to the earlier copy."),
    "induction": ("Induction score", "On repeated random tokens: attention to what followed the earlier copy."),
}
BEHAVIOURS = {
    "sink": ("Sink share", "On this text: mean attention to the first token."),
    "entropy": ("Entropy", "On this text: how widely attention is spread, in nats."),
    "distance": ("Attention distance", "On this text: how many tokens back attention reaches on average."),
    "kl": (
        "KL from the first layer",
        "On this text: mean KL from the first layer's attention to this head's, in nats.",
    ),
}
RANK_UNASKED_UP_TO = 40  # tokens; ranking runs the model once for each head

text, model, bar = picker.pick(), resources.model(), controls.row()
analysis = analyze(text, model, view.flag("bos"))
with bar:
    tab = view.tabs({"map": "Roles", "steps": "Step by step", "ablate": "Ablate"})


def choose_head() -> tuple[int, int]:
    roles = heads.roles(model)
    first = roles.loc[roles["previous"].idxmax()]
    with bar:
        layer, head = controls.layer(model, default=int(first["layer"])), controls.head(model, int(first["head"]))
        st.button("Ablate this head", on_click=lambda: view.put(view="ablate", ablate=[f"{layer}.{head}"]))
    return layer, head


def draw_roles() -> None:
    measures = ROLES | BEHAVIOURS
    with bar:
        measure = view.choice("Measure", "measure", {name: title for name, (title, _) in measures.items()}, width=220)
    layer, head = choose_head()
    left, right = st.columns(2, gap="medium")
    with left:
        table, (title, meaning) = (
            heads.roles(model) if measure in ROLES else heads.behaviour(analysis),
            measures[measure],
        )
        chart = maps.head_map(table, measure, f"{title} of each head", title, [(layer, head)])
        show(
            chart,
            "roles",
            f"{meaning} Click a head to open it.",
            lambda point: view.put(layer=int(point[0]), head=int(point[1])),
        )
    with right:
        show(
            kinds.attention(analysis, layer, head),
            "attention",
            "The chosen head on this text: each row is one token's attention.",
        )


def draw_ablation() -> None:
    with bar:
        names = [f"{layer}.{head}" for layer in range(model.n_layers) for head in range(model.n_heads)]
        chosen = view.several(
            "Ablated heads, as layer.head",
            "ablate",
            names,
            placeholder="None: choose some, or click the map",
            width=360,
        )
        rank = view.switch("Rank all heads", "rank", len(analysis.ids) <= RANK_UNASKED_UP_TO)
    ablated = analyze(text, model, analysis.bos, parse_heads(",".join(chosen)))
    options = controls.prediction(analysis, contrast=False)
    sides = {"a": "Intact", "b": "Ablated"}
    left, right = st.columns(2, gap="medium") if rank else (st.container(), st.container())
    with right:
        table = compare_predictions(analysis, ablated, options["position"])
        before, after = analysis.perplexity(), ablated.perplexity()
        perplexity = "" if math.isnan(before) else f" The text's perplexity goes from {before:,.1f} to {after:,.1f}."
        chart = plots.series(table, table["token"].tolist(), sides, "The next token", "Probability", height=220)
        show(chart, "prediction", f"Ablation moves the prediction by {table.attrs['kl']:.3f} nats of KL.{perplexity}")
        scores = (
            ablated.scores()[["position", "token", "score"]]
            .rename(columns={"score": "b"})
            .assign(a=analysis.scores()["score"])
        )
        chart = plots.series(scores, numbered(scores["token"].tolist()), sides, "KL importance", "KL", height=220)
        show(chart, "importance", "Ablating a head zeroes its output, which changes attention in later layers only.")

    def toggle(point: list[Any]) -> None:
        view.put(ablate=sorted(set(chosen) ^ {f"{int(point[0])}.{int(point[1])}"}, key=names.index))

    if rank:
        with left:
            effects = heads.effects(analysis, **options).sort_values("effect", ascending=False)
            top = ", ".join(
                f"{layer}.{head}" for layer, head in zip(effects["layer"][:5], effects["head"][:5], strict=True)
            )
            chart = maps.head_map(
                effects,
                "effect",
                "Effect of ablating each head alone",
                "KL of the prediction (nats)",
                sorted(ablated.ablated),
            )
            show(chart, "effects", f"Largest first: {top}. Click a head to ablate or restore it.", toggle)


if tab == "map":
    draw_roles()
elif tab == "steps":
    walkthrough.draw(analysis, *choose_head(), bar)
else:
    draw_ablation()
