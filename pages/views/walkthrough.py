"""Heads: one head, step by step, for teaching."""

import math
from typing import Any

import pandas as pd
import streamlit as st

from heedful.core import heads
from heedful.core.analysis import Analysis
from heedful.core.figures import maps, plots
from heedful.core.figures.chart import Chart
from heedful.core.figures.theme import row_labels
from heedful.core.walkthrough import Walkthrough, induction_query, walk_through, with_a_repeat
from heedful.pages.widgets import controls, picker, view
from heedful.pages.widgets.figure import show
from heedful.pages.widgets.text import counted, note

_PRESETS = {"previous": "Previous-token head", "induction": "Induction head", "sink": "First-token sink"}
_EMBEDDINGS: dict[tuple[str, ...], str] = {  # by the rows that the model has
    ("token", "position", "sum"): "One vector for the token plus one for its position.",
    ("token",): "One vector for the token. Nothing is added for its position here.",
    ("token", "first layer's input"): "One vector for the token, and what the model makes of it for its first layer.",
    ("first layer's input",): "The token's vector, brought to the width of the layers.",
}


def _repeat(analysis: Analysis) -> Analysis:
    repeated = with_a_repeat(analysis)
    if repeated is not analysis:
        picker.replace_current_text(repeated.text)
    return repeated


def _apply_preset(analysis: Analysis, name: str) -> None:
    layer, head = heads.strongest(analysis, name)
    view.put(layer=layer, head=head, query=None)
    if name == "induction":
        view.put(query=induction_query(_repeat(analysis), layer, head))


def _ablate_induction_heads(analysis: Analysis) -> None:
    """Open the ablation view on a repeated text, at the repeated token that they matter most to."""
    repeated, found = _repeat(analysis), heads.induction_heads(analysis.model)
    view.put(view="ablate", ablate=[f"{layer}.{head}" for layer, head in found], ablation=None)
    view.put(position=heads.hardest_hit(repeated, found), continuation=None, contrast=None)


def _offer_the_induction_lesson(analysis: Analysis) -> None:
    model, found = analysis.model, heads.induction_heads(analysis.model)
    if not found:
        note(f"No head of {model.name} is a clear induction head. This one comes closest.")
    elif model.predicts_next:
        label = f"Now ablate the {counted(len(found), 'induction head')}"
        st.button(label, type="primary", on_click=_ablate_induction_heads, args=[analysis])
        note("An induction head looks at what followed a token last time, so that the model can say it again.")


def draw(analysis: Analysis, layer: int, head: int, bar: Any) -> None:
    tokens = analysis.tokenized.tokens.labels
    with bar:
        query = controls.token("Query", "query", tokens, max(len(tokens) - 3, len(tokens) // 2))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Show me a", width="content")
        for name, title in _PRESETS.items():
            st.button(title, on_click=_apply_preset, args=[analysis, name])
        if (layer, head) == heads.strongest(analysis, "induction"):
            _offer_the_induction_lesson(analysis)
    steps = walk_through(analysis, layer, head, query)
    figures = _figures(steps, tokens[query], f"{layer}.{head}", analysis.model.is_causal)
    for start in range(0, len(figures), 2):
        for index, column in enumerate(st.columns(2, gap="medium"), start):
            with column:
                show(figures[index][0], f"step-{index}", figures[index][1])


def _figures(steps: Walkthrough, token: str, head: str, is_causal: bool) -> list[tuple[Chart, str]]:
    word, size = f"“{token}”", steps.products.shape[1]
    mask_title, masking = _masking(steps, word, is_causal)

    def vectors(table: pd.DataFrame, title: str) -> Chart:
        return maps.matrix(table, title, "Value", "Dimension", signed=True, rows=row_labels(table))

    def bars(column: str, title: str, name: str) -> Chart:
        return plots.series(steps.scores, row_labels(steps.scores), {column: name}, title, name, height=240)

    return [
        (
            vectors(steps.embeddings, f"1. {word} becomes a vector"),
            f"{_EMBEDDINGS[tuple(steps.embeddings.index)]} Each layer before this head's then changes it.",
        ),
        (bars("weight", f"Where this leads: head {head}'s attention", "Weight"), "The steps compute these weights."),
        (
            vectors(steps.vectors, "2. A query, and a key for each token"),
            f"The head turns each token's vector into {size} numbers twice: a query to ask with (the top row), and a "
            "key to be found by.",
        ),
        (
            vectors(steps.products, "3. Query times key, dimension by dimension"),
            "Blue cells, where the two agree in sign, pull attention; orange ones push it away.",
        ),
        (
            bars("scaled", "4. Add up each row, and scale", "Score"),
            _scaling(steps),
        ),
        (bars("masked", mask_title, "Score"), masking),
        (
            bars("weight", "6. Softmax", "Weight"),
            "Each score is exponentiated and divided by the total, so the weights are positive and sum to 1.",
        ),
        (
            vectors(steps.values, "7. The weighted sum of values"),
            "Each token's value vector is multiplied by its weight. The last row, their sum, is the head's output.",
        ),
    ]


def _scaling(steps: Walkthrough) -> str:
    size = steps.products.shape[1]
    if math.isclose(steps.scale, size**-0.5, rel_tol=1e-4):
        caption = f"Each row's sum is divided by √{size}, which keeps softmax from saturating."
    elif steps.scale == 1:
        caption = "Each row's sum is used as it is: any scaling is already in the query."
    else:
        caption = f"Each row's sum is multiplied by {steps.scale:.3g}, this model's choice in place of 1/√{size}."
    if steps.soft_cap is not None:
        caption += f" A soft cap then squeezes it to within ±{steps.soft_cap:g}."
    return caption


def _masking(steps: Walkthrough, word: str, is_causal: bool) -> tuple[str, str]:
    """A title and a caption."""
    future = f"Tokens after {word} get minus infinity, drawn as no bar: the model may not look ahead."
    far = f"This layer sees only a window around {word}, which masks {counted(steps.n_outside_window, 'distant token')}"
    if is_causal and steps.n_outside_window:
        return "5. Mask the future and the distant past", f"{future} {far} before it too."
    if is_causal:
        return "5. Mask the future", future
    if steps.n_outside_window:
        return "5. Mask distant tokens", f"{far}, drawn as no bar."
    return "5. Nothing is masked", f"This model reads in both directions, so {word} sees every token."
