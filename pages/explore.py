"""One utterance: attention beside ranked importance."""

import math
from typing import Any

import streamlit as st

from heedful.core.analysis import analyze
from heedful.core.figures import kinds
from heedful.core.inputs import as_message
from heedful.core.map_tables import strongest_links
from heedful.core.model.network import Model
from heedful.core.provenance import settings_of
from heedful.core.scores import SCORES
from heedful.core.why import why_infinite
from heedful.pages.views import why
from heedful.pages.widgets import controls, picker, resources, view
from heedful.pages.widgets.figure import show
from heedful.pages.widgets.sentence import shaded, standing
from heedful.pages.widgets.text import counted, note

ZOOM_FROM = 41  # tokens or words
UNITS = {"token": "Tokens", "word": "Words", "sentence": "Sentences"}
ORDERS = {"rank": "Ranked", "sentence": "Sentence order"}
IN_AN_ENCODER = {
    "kl": "How far a token's attention moves between two layers, in nats.",
    "kl-adjusted": "KL over the log of the number of tokens in view. If all see the whole text, the order is KL's.",
}
NO_PLACES = dict.fromkeys(("span", "mark", "token", "position"))


def choose_hiding(model: Model, has_map: bool) -> bool:
    """An encoder's sinks are the special tokens at both ends. The grid of all heads can only lose the first."""
    if model.is_causal or not model.tokenizer.opening:
        label, hint = "Hide first token", "The first token is a sink: it soaks up spare attention."
    else:
        label = "Hide special tokens" if has_map else "Hide first token"
        hint = "The special tokens around the text are sinks: they soak up spare attention."
    return view.switch(label, "hide_first", help=hint)


def choose_chat(model: Model) -> bool:
    if not model.tokenizer.has_chat_template:
        return False
    hint = "Put the text in the model's chat template, as a user's message that awaits an answer."
    return view.switch("Chat", "chat", help=hint, store=lambda on: {"chat": on} | NO_PLACES)


text, model = picker.pick(), resources.model()
sentence, bar = st.container(), controls.row()

with bar:
    tab = view.tabs({"map": "Overview", "heads": "All heads", "arcs": "Arcs", "why": "Why this score"})
    method = controls.method(model)
    if method == "kl-adjusted" or (method == "kl" and model.is_causal):  # an encoder's tokens all see as much
        view.control(
            st.toggle, "Divide by log position", "adjusted", method == "kl-adjusted",
            help=SCORES["kl-adjusted"].meaning, store=lambda on: {"method": "kl-adjusted" if on else "kl"},
        )  # fmt: skip
    score, has_map = SCORES[method], tab in ("map", "arcs")
    layer = controls.layer(model) if has_map or score.uses_layer else -1
    head = controls.head_or_mean(model) if has_map or score.uses_head else None
    hide_first, is_chat = tab != "why" and choose_hiding(model, has_map), choose_chat(model)
    with st.popover("Options", icon=":material/tune:"):
        unit, ranked = "token", True
        if tab != "why":
            with controls.row():  # positions in one unit mean nothing in the other
                unit = view.segments("Unit", "unit", UNITS, store=lambda new: {"unit": new, "span": None, "mark": None})
                ranked = tab != "map" or view.segments("Bars", "order", ORDERS) == "rank"
        bos, template_place = not is_chat and controls.start_token(model), st.empty()
        kl_options = controls.kl_options(model) if score.compares_layers or tab == "why" else {}

analysis = analyze(as_message(text) if is_chat else text, model, bos)
options: dict[str, Any] = controls.score_options(score, layer, head, kl_options)
if analysis.tokenized.template:
    with template_place:
        options["template"] = view.switch("Rank special and template tokens too", "template")
if score.explains_prediction:
    options |= controls.prediction(analysis, with_target=score.uses_target)
scores = analysis.scores(method, unit, **options)
if infinite := why_infinite(scores["score"]):
    st.info(infinite)
# Where the maps end. A hidden special token at the end is a unit by itself.
n_shown = len(scores) - 1 if hide_first and analysis.tokenized.n_appended and not model.is_causal else len(scores)

if tab == "why":
    marked: int | None = why.draw(analysis, scores, kl_options)
else:
    marked = view.read("mark", None, {str(position): position for position in scores["position"]}.__getitem__)
with sentence:
    st.html("<style>div:has(> .st-key-shaded) { min-width: min(28rem, 100%); }</style>")  # for a phone
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(key="shaded"):
            shaded(analysis.text, scores, marked)
        can_explain = model.kind != "bare"
        if can_explain and st.button("Explain the prediction", icon=":material/arrow_forward:", type="tertiary"):
            view.go("Explain", task="answer" if is_chat else "next")
    if marked is not None and tab != "why":
        note(standing(scores, marked))

if tab == "map":
    left, right = st.columns([3, 2], gap="medium")
    with left:
        figure, last = st.container(), n_shown - 1
        start, last = view.span("Positions shown", "span", 0, last) if len(scores) >= ZOOM_FROM else (0, last)
        span = (start or analysis.first_position, last + 1)  # the start token comes with the text's first
        with figure:
            chart = kinds.attention(analysis.attention(layer, head, unit, hide_first, span))
            show(chart, "attention", f"Each row shows how one {unit} divides its attention.")
    with right:
        if scores["score"][scores["rank"].notna()].eq(0).all():
            st.info(f"{score.title} finds nothing to rank here. Type a longer text, or change the options.")
        else:
            caption = score.meaning if model.is_causal else IN_AN_ENCODER.get(method, score.meaning)
            if score.has_residual:
                caption += f" The shares miss their total by {settings_of(scores)['residual']:.3f}."
            show(kinds.importance(scores, ranked), "importance", caption)
elif tab == "heads":
    shape = "triangle" if model.is_causal else "tile"
    caption = f"Each {shape} is one head's attention map. Click one to open it, or choose it under Overview."
    show(analysis.figure("heads", hide_first=hide_first), "heads", caption, controls.open_head)
elif tab == "arcs":
    weights = analysis.attention(layer, head, unit, hide_first, (analysis.first_position, n_shown))
    chart = kinds.arcs(strongest_links(weights), weights)
    other = "an earlier one" if model.is_causal else "another"
    caption = f"An arc joins a {unit} to {other} that it attends to; thicker is stronger."
    if not model.is_causal:
        caption += " Arcs above the dots look back, and arcs below look ahead."
    elif (chart.table["key"] == analysis.first_position).mean() > 0.1:
        caption += " Hide the first token to see the rest."
    if chart.table.empty:
        st.info(f"No {unit} here has {other} to attend to. Type a longer text.")
    else:
        show(chart, "arcs", caption, wide=len(scores) > 20)

summary = counted(len(analysis.ids), "token")
if dimmed := len(analysis.tokenized.template):
    summary += f", {dimmed:,} of them {'from the chat template' if is_chat else 'special'} (dimmed)"
summary += "."
if model.predicts_next and not math.isnan(perplexity := analysis.perplexity()):
    summary += f" Perplexity {perplexity:,.1f}: lower means that the model finds the text more predictable."
pointer = "; the Explain page shows that" if can_explain else ""
note(f"{summary} Attention shows where the model looks, not what its prediction rests on{pointer}.")
