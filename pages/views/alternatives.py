"""Identifiability: other attention that gives a head the same output."""

from typing import Any

import streamlit as st

from heedful.core.analysis import Analysis
from heedful.core.figures import maps, plots
from heedful.core.figures.theme import numbered, row_labels
from heedful.core.identifiability.head import HeadIdentifiability, kl_under_alternative, ranking_change
from heedful.pages.widgets import controls
from heedful.pages.widgets.figure import show
from heedful.pages.widgets.working import remember

_LEAST_MOVE, _TOP = 0.01, 10
_CAPTIONS = {
    "raw": "What the head computes.",
    "alternative": "Other valid weights with the same output.",
    "effective": "The part of raw attention that reaches the output. It can be negative.",
}


def draw_head(analysis: Analysis, bar: Any) -> None:
    with bar:
        layer, index = controls.layer(analysis.model), controls.head(analysis.model)
    key = analysis.model.source, *analysis.settings.values(), analysis.text, layer, index
    head = remember("head", key, lambda: HeadIdentifiability(analysis, layer, index))
    raw, nullity = head.raw(), head.nullity()
    if head.last_row_move >= _LEAST_MOVE:
        st.success(
            f"The alternative moves the last token's attention by {head.last_row_move:.2f} (of at most 2, in L1 "
            f"distance), yet no element of the head's output changes by more than {head.output_difference:.0e}."
        )
    else:
        _explain_no_move(head, f"moves the last token's attention by less than {_LEAST_MOVE}")
    charts = maps.attention_maps({"Raw attention": raw, "Alternative attention": head.alternative})
    charts += maps.attention_maps({"Effective attention": head.effective}, signed=True)
    for column, chart, (name, caption) in zip(st.columns(3), charts, _CAPTIONS.items(), strict=True):
        with column:
            show(chart, name, caption)
    left, right = st.columns(2, gap="medium")
    with left:
        chart = plots.curves(
            nullity, "tokens", "nullity", None, "Null space along the text", "Tokens in view", "Dimensions"
        )
        show(chart, "nullity", "The number of independent ways to change a row's weights without changing its output.")
    with right:
        rows, sides = head.last_row(), {"raw": "Raw", "alternative": "Alternative"}
        chart = plots.series(rows, row_labels(rows), sides, "The last token's attention", "Weight")
        show(chart, "row", "Both distributions give this head the same output.")


def draw_ranking(analysis: Analysis) -> None:
    table = kl_under_alternative(analysis)
    change = ranking_change(table, _TOP)
    if change.largest_move < _LEAST_MOVE:
        _explain_no_move(HeadIdentifiability(analysis), f"moves no token's score by as much as {_LEAST_MOVE}")
    else:
        st.success(
            f"The two rankings correlate {change.correlation:.2f} (Spearman) and share {change.kept_in_top} of their "
            f"top {_TOP} tokens. "
            "The model's output is the same under both."
        )
    title, sides = (
        "KL importance with the last layer's attention replaced",
        {"score": "Raw", "alternative_score": "Alternative"},
    )
    chart = plots.series(table, numbered(table["token"].tolist()), sides, title, "KL (nats)", lines=True, height=420)
    caption = "Every head of the last layer takes its alternative. Early tokens have none, so their scores cannot move."
    show(chart, "ranking", caption)


def _explain_no_move(head: HeadIdentifiability, outcome: str) -> None:
    if head.nullity()["alternatives"].any():
        st.info(
            f"Other weights could give the same output, but the alternative that was found {outcome}. No weight may "
            "be negative, which leaves little room where most are near zero. Try another head, or a longer text."
        )
        return
    st.info(
        f"This text's attention is unique. A head's values have {head.value_size} dimensions, so while at most "
        f"{head.value_size + 1} tokens are in view, their weights can be worked out from the head's output. "
        "Try the passage, or a longer text."
    )
