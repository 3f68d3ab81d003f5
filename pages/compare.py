"""Two sentences, or one sentence under two models."""

from typing import Any

import streamlit as st

from heedful.core.analysis import analyze
from heedful.core.compare import compare, without_words
from heedful.core.figures import maps, plots
from heedful.core.figures.theme import numbered
from heedful.core.model.catalog import offered
from heedful.core.scores import SCORES
from heedful.core.scores.options import Options
from heedful.pages.widgets import controls, picker, resources, view
from heedful.pages.widgets.figure import show
from heedful.pages.widgets.text import note

PAIR = "The key to the old cabinets is on the table.", "The keys to the cabinets are on the table."

model, inputs, bar = resources.model(), st.container(), controls.row()
with bar:
    tab = view.tabs({"sentences": "Two sentences", "models": "Two models"})

if tab == "sentences":
    left, right = inputs.columns(2)
    with left:
        shown = PAIR[0] if picker.is_untouched() else picker.current_text()
        text = view.control(st.text_area, "A", "text", shown, picker.typed_values, height=68)
    a = analyze(text, model, view.flag("bos"))
    with right:
        suggestion = PAIR[1] if text == PAIR[0] else without_words(a, [1])
        other = view.text("B", "other", suggestion, st.text_area, height=68)
    b, names = analyze(other, model, a.bos), ("A", "B")
else:
    with inputs:
        text = picker.pick()
    with bar:
        own = view.get("model", "gpt2")
        rival = view.choice(
            "Against", "against", list(offered()), "gpt2" if own == "distilgpt2" else "distilgpt2", width=160
        )
    a = analyze(text, model, view.flag("bos"))
    b, names = analyze(text, resources.model(rival), a.bos), (f"A: {own}", f"B: {rival}")

with bar:
    method = controls.method()
    depth = min(a.model.n_layers, b.model.n_layers)
    layer = view.choice("Layer", "layer", {-1: "Last"} | {index: str(index) for index in range(depth)}, width=90)
    head = controls.head_or_mean(min(a.model, b.model, key=lambda model: model.n_heads))
    view.switch("Put the start token first", "bos")

options: dict[str, Any] = {}
if SCORES[method].uses_target:  # both sides must explain the same prediction
    with bar:
        likeliest = a.model.tokenizer.decode(list(a.target(Options()).continuation), skip_special_tokens=False)
        options["continuation"] = controls.continuation("Continuation", "continuation", "Likeliest") or likeliest
        note(f"Both explain “{a.target_label(Options(continuation=options['continuation']))}”.")

result, score = compare(a, b, method, layer, head, **options), SCORES[method]
labels = numbered(list(result.scores.index))
left, right = st.columns([3, 2], gap="medium")
with left:
    sides = dict(zip(("score_a", "score_b"), names, strict=True))
    chart = plots.series(
        result.scores, labels, sides, f"{score.title} by word", score.with_unit(score.title), height=260
    )
    show(chart, "scores", "Words are aligned; “x / y” marks a replaced word and ∅ a missing one.")
with right:
    axis = score.with_unit("B − A")
    chart = plots.series(result.scores, labels, {"difference": "B − A"}, "Difference in score", axis, height=260)
    show(chart, "difference", "Above zero, the word scores higher in B.")

charts = maps.attention_maps(
    {f"Attention in {names[0]}": result.attention_a, f"Attention in {names[1]}": result.attention_b}
)
charts += maps.attention_maps({"Difference in attention, B − A": result.attention_difference}, signed=True)
captions = (
    "Each row is one word's attention.",
    "On the same colour scale as A.",
    "Blue is stronger in B, and orange in A.",
)
for index, (column, chart, caption) in enumerate(zip(st.columns(3), charts, captions, strict=True)):
    with column:
        show(chart, f"attention-{index}", caption)
