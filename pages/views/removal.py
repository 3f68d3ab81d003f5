"""Methods: take words out, and see what changes."""

from typing import Any

import streamlit as st

from heedful.core.analysis import Analysis, analyze
from heedful.core.compare import compare, compare_predictions, without_words
from heedful.core.figures import maps, plots
from heedful.core.figures.theme import numbered
from heedful.pages.widgets import view
from heedful.pages.widgets.figure import show
from heedful.pages.widgets.text import literal, nats, note

_MOST_PILLS = 60


def draw(analysis: Analysis) -> None:
    text, model = analysis.text, analysis.model
    if len(analysis.ids) == model.context:
        note("The text fills the model's context, so its last word is left out to make room for the start token.")
        text = without_words(analysis, [len(analysis.tokenized.words.labels) - 1])
    whole = analyze(text, model, bos=True)
    remaining = without_words(whole, _choose_words(whole))
    if not remaining:
        st.info("That removes everything. Put a word back.")
        return
    rest = analyze(remaining, model, bos=True)
    left, right = st.columns(2, gap="medium")
    with left:
        table, sides = compare_predictions(whole, rest), {"a": "Whole text", "b": "After removal"}
        chart = plots.series(table, table["token"].tolist(), sides, "The next token", "Probability", height=420)
        show(chart, "prediction", f"The prediction moves by {nats(table.attrs['kl'])} of KL.")
    with right:
        change = compare(whole, rest).attention_difference
        chart = maps.attention_map(change, "Change in last-layer attention", signed=True)
        show(chart, "moved", "Blue links grew after the removal and orange ones shrank; ∅ marks a removed word.")


def _choose_words(whole: Analysis) -> list[int]:
    words = whole.tokenized.words.labels
    highest = [int(whole.scores("kl", "word")["score"].iloc[: max(len(words) - 2, 1)].argmax())] * (len(words) > 1)
    if len(words) > _MOST_PILLS:
        return view.several("Words to remove", "remove", dict(enumerate(numbered(words))), highest)
    titles = {index: f"{literal(word)}\u2060 :gray[:small[{index}]]" for index, word in enumerate(words)}
    look: dict[str, Any] = {"widget": st.pills, "selection_mode": "multi"}
    return view.several("Click words to remove them, or to put them back", "remove", titles, highest, **look)
