"""Controls that several pages use."""

from typing import Any

import streamlit as st

from heedful.core.analysis import Analysis
from heedful.core.model.network import Model
from heedful.core.scores import KL_OPTIONS, SCORES
from heedful.core.scores.options import DIVERGENCES, Options, as_next_word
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


def head(model: Model, default: int = 0) -> int:
    return view.choice("Head", "head", range(model.n_heads), default, width=90)


def open_head(point: list[Any]) -> None:
    """For a click on a map of heads."""
    view.put(layer=int(point[0]), head=int(point[1]), view=None)


def head_or_mean(model: Model) -> int | None:
    chosen = view.choice(
        "Head", "head", {"mean": "Mean"} | {str(head): str(head) for head in range(model.n_heads)}, width=100
    )
    return None if chosen == "mean" else int(chosen)


def token(label: str, key: str, labels: list[str], default: int) -> int:
    return view.choice(label, key, {index: f"{index}: {text}" for index, text in enumerate(labels)}, default, width=190)


def kl_options(model: Model) -> dict[str, Any]:
    with row():
        layers = layer(model, "From layer", "from", 0), layer(model, "To layer", "to")
        divergence = view.choice("Divergence", "divergence", DIVERGENCES, width=160)
    titles = {"mean": "Mean attention of all heads", "each": "Mean of each head's divergence"}
    heads = view.choice(
        "Heads to compare", "heads", titles | {str(head): f"Head {head}" for head in range(model.n_heads)}
    )
    received = view.switch("Compare attention received, not given", "received")
    drop_first = view.switch("Drop the first token and renormalise", "drop_first")
    chosen = layers, None if heads in titles else int(heads), heads == "each", divergence, received, drop_first
    return dict(zip(KL_OPTIONS, chosen, strict=True))


def continuation(label: str, key: str, placeholder: str) -> str | None:
    return as_next_word(view.text(label, key, placeholder=placeholder, width=150)) or None


def prediction(analysis: Analysis, with_target: bool = True) -> dict[str, Any]:
    """Which prediction to explain."""
    labels = analysis.tokenized.tokens.labels[: analysis.model.context - 1]  # the start token takes one place
    with row():
        options: dict[str, Any] = {"position": token("Predict after", "position", labels, len(labels) - 1)}
        if with_target:
            options["continuation"] = continuation("Continuation", "continuation", "such as Paris")
            options["contrast"] = continuation("Rather than", "contrast", "such as London")
        top = analysis.next_tokens(options["position"], 5)
        likeliest = ", ".join(
            f"“{token}” {share:.0%}" for token, share in zip(top["token"], top["probability"], strict=True)
        )
        explained = f"Explaining “{analysis.target_label(Options(**options))}”. " if with_target else ""
        note(f"{explained}Likeliest next: {likeliest}.")
    return options
