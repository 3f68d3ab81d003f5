"""Methods: take words out, and see what changes."""

from typing import Any

import streamlit as st

from heedful.core.analysis import Analysis
from heedful.core.figures import maps, plots
from heedful.core.figures.theme import numbered
from heedful.core.provenance import settings_of
from heedful.core.removal import as_read, removable_words, remove_words, without_words
from heedful.pages.views.outcome import OF_KIND, same_target
from heedful.pages.widgets import controls, view
from heedful.pages.widgets.figure import show
from heedful.pages.widgets.text import literal, nats, note

_MOST_PILLS = 60


def draw(analysis: Analysis) -> None:
    options, model = controls.prediction(analysis), analysis.model
    if model.predicts_next and analysis.tokenized.takes_start and len(analysis.ids) == model.context:
        note("The text fills the model's context, so the last token of its last word is left out for the start token.")
    prediction = analysis.explain(**options)
    whole = as_read(analysis, prediction.position)
    removed = _choose_words(whole)
    if not without_words(whole, removed).strip():
        st.info("That removes everything. Put a word back.")
        return
    result = remove_words(whole, removed, **same_target(prediction), contrast=prediction.target.contrast)
    left, right = st.columns(2, gap="medium")
    with left:
        table, sides = result.prediction, {"a": "Whole text", "b": "After removal"}
        chart = plots.series(table, table["token"].tolist(), sides, OF_KIND[model.kind], "Probability", height=420)
        moved = f"The whole prediction moves by {nats(settings_of(table)['kl'])} of KL."
        show(chart, "prediction", f"The chosen one is first, then the likeliest. {moved}")
    with right:
        chart = maps.attention_map(result.attention_change, "Change in last-layer attention", signed=True)
        show(chart, "moved", "Blue links grew after the removal and orange ones shrank; ∅ marks a removed word.")


def _choose_words(whole: Analysis) -> list[int]:
    """By default the one with the highest KL, short of the last two, which a next token hangs on anyway."""
    words, removable = whole.tokenized.words.labels, removable_words(whole)
    kl = whole.scores("kl", "word")["score"][removable[:-2] or removable[:1]]
    highest = [int(kl.idxmax())] if len(removable) > 1 else []
    if len(removable) > _MOST_PILLS:
        labels = numbered(words)
        return view.several("Words to remove", "remove", {index: labels[index] for index in removable}, highest)
    titles = {index: f"{literal(words[index])}\u2060 :gray[:small[{index}]]" for index in removable}
    look: dict[str, Any] = {"widget": st.pills, "selection_mode": "multi"}
    return view.several("Click words to remove them, or to put them back", "remove", titles, highest, **look)
