"""Methods: several scores on one text, side by side and under deletion."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import streamlit as st

from heedful.core import faithfulness
from heedful.core.analysis import Analysis
from heedful.core.faithfulness import TITLES
from heedful.core.figures import maps, plots
from heedful.core.figures.theme import numbered
from heedful.core.scores import SCORES
from heedful.pages.widgets import controls
from heedful.pages.widgets.figure import show

_SLOW, _SLOW_FROM_TOKENS = ("integrated-gradients", "occlusion"), 64
_SIDES = {
    "deleted": ("Deleting the top tokens", "A good ranking makes the probability fall fast (comprehensiveness)."),
    "kept": ("Keeping only the top tokens", "A good ranking brings the probability back early (sufficiency)."),
}


def _quick(analysis: Analysis, methods: Iterable[str]) -> list[str]:
    return [name for name in methods if name not in _SLOW or len(analysis.ids) <= _SLOW_FROM_TOKENS]


def draw_scores(analysis: Analysis, bar: Any) -> None:
    with bar:
        methods = controls.methods("methods_scores", _quick(analysis, SCORES))
    scores = faithfulness.score_table(analysis, methods, **controls.prediction(analysis))
    if len(scores) < 2:
        st.info("One token cannot be ranked. Type a longer text, or predict after a later token.")
        return
    left, right = st.columns([5, 4], gap="medium")
    with left:
        ranks = scores.rank(pct=True).mul(100).rename(columns=TITLES).set_axis(numbered(list(scores.index))).T
        chart = replace(maps.matrix(ranks, "Every score over the text", "Percentile within the score"), table=scores)
        caption = "Each row ranks the tokens by one score; a blank has none. The last two rows are baselines."
        show(chart, "scores", caption, wide=True)
    with right:
        agreement = faithfulness.agreement(scores).rename(index=TITLES, columns=TITLES)
        chart = maps.matrix(agreement, "Rank agreement", "Spearman correlation", signed=True)
        show(chart, "agreement", "1 means the same order, 0 no relation, and −1 the opposite order.", wide=True)


def draw_deletion(analysis: Analysis, bar: Any) -> None:
    with bar:
        methods = controls.methods("methods_deletion", _quick(analysis, ["kl", "attention", "reliance", "occlusion"]))
    table = faithfulness.deletion_table(analysis, methods, **controls.prediction(analysis))
    table["method"] = table["method"].map(TITLES)
    for column, (side, (title, caption)) in zip(st.columns(2, gap="medium"), _SIDES.items(), strict=True):
        chart = plots.curves(table, "percent", side, "method", title, f"Tokens {side} (%)", "Probability of the target")
        with column:
            show(chart, side, caption + " Scores that pick the same tokens share a line.")
