"""Controls that several pages use."""

from functools import partial
from typing import Any

import streamlit as st

from heedful.core.analysis import Analysis
from heedful.core.model.network import Model
from heedful.core.scores import SCORES, Score
from heedful.core.scores.options import DIVERGENCES, as_next_word
from heedful.pages.widgets import view
from heedful.pages.widgets.text import note

_SCORE_TITLES = {name: score.title for name, score in SCORES.items()}


def row() -> Any:
    return st.container(horizontal=True, vertical_alignment="bottom")


def method() -> str:
    return view.choice("Score", "method", _SCORE_TITLES, width=210)


def methods(key: str, default: list[str]) -> list[str]:
    with st.popover("Scores", icon=":material/checklist:").container(width=380):
        st.caption("Occlusion and integrated gradients are slow on long texts.")
        return view.several("Scores to compare", key, _SCORE_TITLES, default)


def layer(model: Model, label: str = "Layer", key: str = "layer", default: int = -1) -> int:
    return view.choice(label, key, range(model.n_layers), default % model.n_layers, width=90)


def common_layer(a: Model, b: Model, label: str = "Layer", key: str = "layer", default: int = -1) -> int:
    """One that both models have, or the last of each."""
    titles = {-1: "Last"} | {index: str(index) for index in range(min(a.n_layers, b.n_layers))}
    return view.choice(label, key, titles, default, width=90)


def head(model: Model, default: int = 0) -> int:
    return view.choice("Head", "head", range(model.n_heads), default, width=90)


def open_head(point: list[Any]) -> None:
    """For a click on a map of heads."""
    view.put(layer=int(point[0]), head=int(point[1]), view=None)


def _heads(*models: Model) -> range:
    return range(min(model.n_heads for model in models))


def head_or_mean(*models: Model) -> int | None:
    chosen = view.choice(
        "Head", "head", {"mean": "Mean"} | {str(head): str(head) for head in _heads(*models)}, width=100
    )
    return None if chosen == "mean" else int(chosen)


def token(label: str, key: str, labels: list[str], default: int) -> int:
    return view.choice(label, key, {index: f"{index}: {text}" for index, text in enumerate(labels)}, default, width=190)


def start_token() -> bool:
    hint = "It takes over as the sink, and gives the first token a surprisal. It has no position of its own."
    return view.switch("Put the start token first", "bos", help=hint)


def kl_options(model: Model, other: Model | None = None) -> dict[str, Any]:
    choose_layer = partial(common_layer, model, other) if other else partial(layer, model)
    with row():
        layers = choose_layer("From layer", "from", 0), choose_layer("To layer", "to")
        divergence = view.choice("Divergence", "divergence", DIVERGENCES, width=160)
    means = {"mean": "Mean attention of all heads", "each": "Mean of each head's divergence"}
    singles = {str(head): f"Head {head}" for head in _heads(model, other or model)}
    heads = view.choice("Heads to compare", "heads", means | singles)
    return {
        "layers": layers,
        "head": None if heads in means else int(heads),
        "per_head": heads == "each",
        "divergence": divergence,
        "received": view.switch("Compare attention received, not given", "received"),
        "drop_first": view.switch("Drop the first token and renormalise", "drop_first"),
    }


def score_options(score: Score, layer: int, head: int | None, kl_options: dict[str, Any]) -> dict[str, Any]:
    """Of what the page's controls give, the part that a score uses."""
    if score.compares_layers:
        return dict(kl_options)
    return {name: value for name, value in (("layer", layer), ("head", head)) if name in score.options}


def _next_word(label: str, key: str, placeholder: str) -> str | None:
    return as_next_word(view.text(label, key, placeholder=placeholder, width=150)) or None


def target(placeholder: str = "such as Paris", with_contrast: bool = True) -> dict[str, Any]:
    options = {"continuation": _next_word("Continuation", "continuation", placeholder)}
    if with_contrast:
        options["contrast"] = _next_word("Rather than", "contrast", "such as London")
    return options


def prediction(analysis: Analysis, with_target: bool = True, with_contrast: bool = True) -> dict[str, Any]:
    """Which prediction to explain: its place, and for what depends on one, its target."""
    labels = analysis.tokenized.tokens.labels[: analysis.model.context - 1]  # the start token takes one place
    with row():
        options: dict[str, Any] = {"position": token("Predict after", "position", labels, len(labels) - 1)}
        summary = ""
        if with_target:
            options |= target(with_contrast=with_contrast)
            summary = f"Explaining “{analysis.explain(**options).label}”. "
        top = analysis.next_tokens(options["position"], 5)
        likeliest = ", ".join(
            f"“{token}” {share:.0%}" for token, share in zip(top["token"], top["probability"], strict=True)
        )
        note(f"{summary}Likeliest next: {likeliest}.")
    return options
