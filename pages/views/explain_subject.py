"""The text on the Explain page: an example for the kind of model, until the visitor brings their own."""

from dataclasses import dataclass, replace

import streamlit as st

from heedful.core.model.network import Model
from heedful.pages.widgets import picker, view
from heedful.pages.widgets.text import note

_OF_ONE_SUBJECT = ("at", "continuation", "label", "contrast", "span", "second", "layer", "head")


@dataclass(frozen=True)
class Subject:
    text: str
    second: str = ""  # for patching
    target: str = ""  # a candidate, or part of the answer
    contrast: str = ""
    is_answered: bool = False  # the model writes on, and its answer is explained


# The story is from Wang et al. 2022, "Interpretability in the Wild". The other examples are model-written.
_STORY = "When Mary and John went to the store, {} gave a drink to"
_KEYS = "The {} to the cabinet [MASK] on the table."
_REVIEW = "The plot is thin, but the acting is {}."
_EXAMPLES = {
    "causal": Subject(_STORY.format("John"), _STORY.format("Mary"), "Mary", "John"),
    "masked": Subject(_KEYS.format("keys"), _KEYS.format("key"), "were", "was"),
    "classifier": Subject(_REVIEW.format("wonderful"), _REVIEW.format("terrible")),
    "continuation": Subject(
        "Anna lives in Rome and Peter lives in Berlin. Anna speaks Italian and Peter speaks", target="German"
    ),
    "chat": Subject(
        "The museum opens at nine. Its oldest object is a bronze bell. The café on the roof sells lemon cake. "
        "Tickets cost twelve euros. What does the café sell?",
        target="lemon cake",
    ),
}


def choose(model: Model) -> Subject:
    """Draws the text box, and beside it what to explain."""
    if view.brings_text():
        view.fill_in(subject="own")
    is_example = _is_example()
    box, side = st.columns([3, 2], gap="medium")
    with side:
        with st.container(horizontal=True, vertical_alignment="center"):
            is_answered = model.predicts_next and _task(model) == "answer"
            if not is_example:
                st.button("Example", icon=":material/lightbulb:", on_click=lambda: view.put(subject="example"))
        note(f"{'An example. Type your own text' if is_example else 'Edit the text'}, then press Ctrl+Enter.")
    subject = replace(_example(model, is_answered) if is_example else Subject(""), is_answered=is_answered)
    if not is_example:
        subject = replace(subject, text=picker.current_text())
    with box:
        key = "example_text" if is_example else "text"  # an example is in no link, and follows nobody around
        view.control(st.text_area, "Text", key, subject.text, _typed, height=68, label_visibility="collapsed")
    # Another model of the same kind can be asked about the same word, but it gives another answer.
    view.keep_while((subject.text, model.kind, is_answered and model.source), _OF_ONE_SUBJECT)
    return subject


def _is_example() -> bool:
    """No link needs to say so: it has a text or it has none."""
    return view.current().get("subject", "example" if picker.is_untouched() else "own") == "example"


def _task(model: Model) -> str:
    tasks = {"next": "Next word", "answer": "Continuation"}
    if model.tokenizer.has_chat_template:
        tasks = {"answer": "Answer in a chat", "next": "Next word"}
    return view.segments("What to explain", "task", tasks, label_visibility="collapsed")


def _example(model: Model, is_answered: bool) -> Subject:
    if is_answered:
        return _EXAMPLES["chat" if model.tokenizer.has_chat_template else "continuation"]
    example, mask = _EXAMPLES[model.kind], model.tokenizer.mask_text or "[MASK]"
    return replace(example, text=example.text.replace("[MASK]", mask), second=example.second.replace("[MASK]", mask))


def _typed(text: str) -> dict[str, object]:
    """Several lines are one text here, such as a passage and a question."""
    if not _is_example() and len(picker.current_lines()) > 1 and "\n" not in text:
        picker.replace_current_text(text)
        return {}
    return picker.typed_values(text) | {"whole": "\n" in text.strip() or None, "subject": None}
