"""Methods: take words out, and see what changes."""

from typing import Any

import streamlit as st

from heedful.core.analysis import Analysis
from heedful.core.figures import maps, plots
from heedful.core.figures.theme import numbered
from heedful.core.provenance import settings_of
from heedful.core.removal import remove_words, up_to, without_words
from heedful.core.scores.options import Options
from heedful.pages.widgets import controls, view
from heedful.pages.widgets.figure import show
from heedful.pages.widgets.text import literal, nats, note

_MOST_PILLS = 60


def draw(analysis: Analysis) -> None:
    chosen = Options(**controls.prediction(analysis))
    if len(analysis.ids) == analysis.model.context:
        note("The text fills the model's context, so the last token of its last word is left out for the start token.")
    whole, target = up_to(analysis, chosen.position or 0), analysis.prediction(chosen).target
    removed = _choose_words(whole)
    if not without_words(whole, removed).strip():
        st.info("That removes everything. Put a word back.")
        return
    result = remove_words(whole, removed, continuation=target.wanted, contrast=target.contrast)
    left, right = st.columns(2, gap="medium")
    with left:
        table, sides = result.prediction, {"a": "Whole text", "b": "After removal"}
        chart = plots.series(table, table["token"].tolist(), sides, "What comes next", "Probability", height=420)
        moved = f"The whole prediction moves by {nats(settings_of(table)['kl'])} of KL."
        show(chart, "prediction", f"The chosen continuation is first, then the likeliest tokens. {moved}")
    with right:
        chart = maps.attention_map(result.attention_change, "Change in last-layer attention", signed=True)
        show(chart, "moved", "Blue links grew after the removal and orange ones shrank; ∅ marks a removed word.")


def _choose_words(whole: Analysis) -> list[int]:
    """By default the one with the highest KL, short of the last two, which the prediction hangs on anyway."""
    words, kl = whole.tokenized.words.labels, whole.scores("kl", "word")["score"]
    highest = [int(kl.iloc[: max(len(words) - 2, 1)].argmax())] if len(words) > 1 else []
    if len(words) > _MOST_PILLS:
        return view.several("Words to remove", "remove", dict(enumerate(numbered(words))), highest)
    titles = {index: f"{literal(word)}\u2060 :gray[:small[{index}]]" for index, word in enumerate(words)}
    look: dict[str, Any] = {"widget": st.pills, "selection_mode": "multi"}
    return view.several("Click words to remove them, or to put them back", "remove", titles, highest, **look)
