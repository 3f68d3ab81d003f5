"""Methods: several scores on one text, side by side and under deletion."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import streamlit as st

from heedful.core import faithfulness
from heedful.core.analysis import Analysis
from heedful.core.faithfulness import TITLES
from heedful.core.figures import maps, plots
from heedful.core.figures.theme import row_labels
from heedful.core.provenance import settings_of
from heedful.core.scores import SCORES
from heedful.pages.views.evaluation import TESTED_BY_DEFAULT
from heedful.pages.widgets import controls, view
from heedful.pages.widgets.figure import show

_SLOW_FROM_TOKENS = 64
_SIDES = {
    "deleted": ("Deleting the top tokens", "A good ranking makes the curve fall fast (comprehensiveness)."),
    "kept": ("Keeping only the top tokens", "A good ranking brings the curve back early (sufficiency)."),
}


def _quick(analysis: Analysis, methods: Iterable[str]) -> list[str]:
    return [name for name in methods if not SCORES[name].is_slow or len(analysis.ids) <= _SLOW_FROM_TOKENS]


def draw_scores(analysis: Analysis, bar: Any) -> None:
    with bar:
        methods = controls.methods("methods_scores", _quick(analysis, faithfulness.available(analysis.model)))
    users = faithfulness.target_users(methods)
    scores = faithfulness.score_table(analysis, methods, **controls.prediction(analysis, with_target=bool(users)))
    if len(scores) < 2:
        st.info("One token cannot be ranked. Type a longer text, or choose a later prediction.")
        return
    left, right = st.columns([5, 4], gap="medium")
    with left:
        table, title = faithfulness.percentiles(scores), "Every score over the text"
        caption = "Each row ranks the tokens by one score; a blank has none. The last two rows are baselines."
        if users:
            title += f"; † explains “{settings_of(scores)['target']}”"
            caption += " Rows without † are the same whatever is predicted."
        grid = table.pivot(index="method", columns="position", values="percentile").loc[scores.columns]
        rows = [f"{TITLES[name]} †" if name in users else TITLES[name] for name in scores]
        chart = maps.matrix(grid.set_axis(row_labels(scores), axis=1), title, "Percentile within the score", rows=rows)
        chart = replace(chart, table=table)
        show(chart, "scores", caption, wide=True)
    with right:
        agreement = faithfulness.agreement(scores).rename(index=TITLES, columns=TITLES)
        chart = maps.matrix(agreement, "Rank agreement", "Spearman correlation", signed=True)
        show(chart, "agreement", "1 means the same order, 0 no relation, and −1 the opposite order.", wide=True)


def draw_deletion(analysis: Analysis, bar: Any) -> None:
    with bar:
        methods = controls.methods("methods_deletion", _quick(analysis, TESTED_BY_DEFAULT))
        hint = "Losing the last token breaks any sentence, which flatters a score that ranks it first."
        last_kept = analysis.model.predicts_next and view.switch("Never delete the last token", "last_kept", help=hint)
    options = controls.prediction(analysis)
    table = faithfulness.deletion_table(analysis, methods, last_kept=last_kept, **options)
    target = analysis.explain(**options).target
    axis = f"Probability of “{analysis.model.name_of(target.wanted)}”"
    if target.contrast:
        own, rival = analysis.model.name_of(target.wanted), analysis.model.name_of(target.contrast)
        axis = f"p({own}) / (p({own}) + p({rival}))"
    table["method"] = table["method"].map(TITLES)
    for column, (side, (title, caption)) in zip(st.columns(2, gap="medium"), _SIDES.items(), strict=True):
        measure = side
        if last_kept and side == "deleted":
            measure, title = "deleted_last_kept", f"{title}, but not the last"
        chart = plots.curves(table, "percent", measure, "method", title, f"Tokens {side} (%)", axis)
        with column:
            show(chart, side, caption + " Scores that pick the same tokens share a line.")
