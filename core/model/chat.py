"""A conversation as the text that a chat model reads, and where in it the messages are."""

from collections.abc import Mapping, Sequence
from typing import Any

from jinja2 import TemplateError

from heedful.errors import InputError

_PLACEHOLDER = "\ue000"  # a private-use character, which no template holds


def render_chat(tokenizer: Any, messages: Sequence[Mapping[str, str]]) -> tuple[str, list[tuple[int, int]]]:
    """The text, ending in the prompt for an answer unless the last message is one, and each message's span."""
    _check(messages)
    text = _rendered(tokenizer, messages)
    # A short message, such as "user", may also occur in the template. So see first how long the template's parts are.
    between = _rendered(tokenizer, [{**message, "content": _PLACEHOLDER} for message in messages]).split(_PLACEHOLDER)
    spans, searched = [], 0
    for message, before in zip(messages, between, strict=False):
        content = message["content"].strip()  # some templates trim it
        template_start = text.find(before, searched)
        start = text.find(content, searched if template_start < 0 else template_start + len(before))
        if start >= 0:
            searched = start + len(content)
            spans.append((start, searched))
    return text, spans


def _rendered(tokenizer: Any, messages: Sequence[Mapping[str, str]]) -> str:
    wants_answer = messages[-1]["role"] != "assistant"
    try:
        return tokenizer.apply_chat_template(list(messages), tokenize=False, add_generation_prompt=wants_answer)
    except TemplateError as error:
        raise InputError(f"The model's chat template refuses this conversation: {error}") from error


def _check(messages: Sequence[Any]) -> None:
    for message in messages:
        if not (isinstance(message, Mapping) and all(isinstance(message.get(key), str) for key in ("role", "content"))):
            raise InputError(
                'A chat is a list of messages such as {"role": "user", "content": "Hello"}, and '
                f"{str(message)[:40]!r} is not one. To score many texts, use `scan`, or analyse each in turn."
            )
    if not any(message["content"].strip() for message in messages):
        raise InputError("The chat is empty. Type a message.")
