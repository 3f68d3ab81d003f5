"""Heads: one head, step by step, for teaching."""

from typing import Any

import pandas as pd
import streamlit as st

from heedful.core import heads
from heedful.core.analysis import Analysis
from heedful.core.figures import maps, plots
from heedful.core.figures.chart import Chart
from heedful.core.figures.theme import row_labels
from heedful.core.walkthrough import Walkthrough, sharpest_query, walk_through, with_a_repeat
from heedful.pages.widgets import controls, picker, view
from heedful.pages.widgets.figure import show

_PRESETS = {"previous": "Previous-token head", "induction": "Induction head", "sink": "First-token sink"}


def _apply_preset(analysis: Analysis, name: str) -> None:
    layer, head = heads.strongest(analysis, name)
    view.put(layer=layer, head=head, query=None)
    if name == "induction":
        repeated = with_a_repeat(analysis)
        if repeated is not analysis:
            picker.replace_current_text(repeated.text)
        view.put(query=sharpest_query(repeated, layer, head))


def draw(analysis: Analysis, layer: int, head: int, bar: Any) -> None:
    tokens = analysis.tokenized.tokens.labels
    with bar:
        query = controls.token("Query", "query", tokens, max(len(tokens) - 3, len(tokens) // 2))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Show me a", width="content")
        for name, title in _PRESETS.items():
            st.button(title, on_click=_apply_preset, args=[analysis, name])
    figures = _figures(walk_through(analysis, layer, head, query), tokens[query], f"{layer}.{head}")
    for start in range(0, len(figures), 2):
        for index, column in enumerate(st.columns(2, gap="medium"), start):
            with column:
                show(figures[index][0], f"step-{index}", figures[index][1])


def _figures(steps: Walkthrough, token: str, head: str) -> list[tuple[Chart, str]]:
    word, size = f"“{token}”", steps.products.shape[1]
    has_position = len(steps.embeddings) > 1
    position = "plus one for its position" if has_position else "(position comes later, by rotating queries and keys)"

    def vectors(table: pd.DataFrame, title: str) -> Chart:
        return maps.matrix(table, title, "Value", "Dimension", signed=True, rows=row_labels(table))

    def bars(column: str, title: str, name: str) -> Chart:
        return plots.series(steps.scores, row_labels(steps.scores), {column: name}, title, name, height=240)

    return [
        (
            vectors(steps.embeddings, f"1. {word} becomes a vector"),
            f"One vector for the token {position}. Earlier layers add to it.",
        ),
        (bars("weight", f"Where this leads: head {head}'s attention", "Weight"), "The steps compute these weights."),
        (
            vectors(steps.vectors, "2. A query, and a key for each token"),
            f"The head projects each normalised vector to {size} numbers: a query to ask with (the top row), and a "
            "key to be found by.",
        ),
        (
            vectors(steps.products, "3. Query times key, dimension by dimension"),
            "Blue cells, where the two agree in sign, pull attention; orange ones push it away.",
        ),
        (
            bars("scaled", "4. Add up each row, and scale", "Score"),
            f"Each row's sum is divided by √{size}, which keeps softmax from saturating.",
        ),
        (
            bars("masked", "5. Mask the future", "Score"),
            f"Tokens after {word} get minus infinity, drawn as no bar: the model may not look ahead.",
        ),
        (
            bars("weight", "6. Softmax", "Weight"),
            "Each score is exponentiated and divided by the total, so the weights are positive and sum to 1.",
        ),
        (
            vectors(steps.values, "7. The weighted sum of values"),
            "Each token's value vector is multiplied by its weight. The last row, their sum, is the head's output.",
        ),
    ]
