"""What changes when words are taken out of a text."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import pandas as pd

from heedful.core.alignment import Pair, align
from heedful.core.analysis import Analysis, analyze
from heedful.core.compare import compare_attention, compare_predictions
from heedful.core.prediction import Prediction
from heedful.core.provenance import record, settings_of
from heedful.errors import InputError

_CLOSING = ".,;:!?)]\"'”’…"


@dataclass(frozen=True)
class Removal:
    prediction: pd.DataFrame  # of `compare_predictions`: `a` is the whole text, and `b` what is left of it
    attention_change: pd.DataFrame  # in the last layer, by word


def as_read(analysis: Analysis, position: int | None) -> Analysis:
    """What a prediction is made from: the text up to it, the text with its word masked, or for a class all of it."""
    prediction = analysis.explain(position=position)
    if prediction.position is None:
        return analysis
    return _masked(analysis, prediction) if analysis.model.kind == "masked" else up_to(analysis, prediction.position)


def up_to(analysis: Analysis, position: int) -> Analysis:
    """The text as far as a token, after the start token: what the prediction there is made from."""
    _, end = analysis.tokenized.tokens.spans[position]
    part = _with_text(analysis, analysis.text[:end], analysis.tokenized.takes_start)
    if part.ids[: len(part.ids) - part.tokenized.n_appended] != analysis.ids[: position + 1]:
        raise InputError(f"The text cannot be cut after token {position} without changing it. Predict after another.")
    return part


def _masked(analysis: Analysis, prediction: Prediction) -> Analysis:
    """With the masks typed in, so that they keep their place when words before them go."""
    rows, offsets, tokenizer = prediction.target.rows, analysis.tokenized.offsets, analysis.model.tokenizer
    start, end = offsets[rows[0]][0], offsets[rows[-1]][1]
    before = analysis.text[: end - len(analysis.text[start:end].lstrip())]
    masked = _with_text(analysis, before + str(tokenizer.mask_text) * len(rows) + analysis.text[end:], analysis.bos)
    if masked.ids.count(tokenizer.mask_id or 0) > len(rows):
        raise InputError(f"Removing words needs a text with one masked place. Delete the other {tokenizer.mask_text}.")
    if tuple(masked.ids) != prediction.context.ids:
        raise InputError("That word cannot be masked without changing the tokens around it. Mask another.")
    return masked


def _with_text(analysis: Analysis, text: str, bos: bool) -> Analysis:
    return analyze(text, analysis.model, bos, analysis.ablated, ablation=analysis.ablation.method)


def removable_words(whole: Analysis) -> list[int]:
    """All but special tokens and masks."""
    words, mask = whole.tokenized.words, whole.model.tokenizer.mask_id
    masks = {word for word, token in zip(words.of_token, whole.ids, strict=True) if token == mask}
    return [word for word in range(len(words.labels)) if word not in words.template | masks]


def remove_words(whole: Analysis, positions: Collection[int], **target: Any) -> Removal:
    """`target` is a `continuation` or `label`, and a `contrast`, whose probabilities come first in the prediction."""
    words = whole.tokenized.words.labels
    rest = _with_text(whole, without_words(whole, positions), whole.bos)
    *_, change = compare_attention(whole, rest, pairs=_pairs(words, positions, rest.tokenized.words.labels))
    removed = ", ".join(f"{position}:{words[position]}" for position in sorted(positions)) or "nothing"
    tables = compare_predictions(whole, rest, **target), change
    return Removal(*(record(table, settings_of(table), removed=removed) for table in tables))


def _pairs(words: list[str], removed: Collection[int], rest: list[str]) -> list[Pair]:
    """The removed words are known, and so never confused with an equal one. Marks that meet may have merged."""
    kept = [index for index in range(len(words)) if index not in removed]
    gaps = sorted(removed)
    pairs: list[Pair] = []
    for among_kept, in_rest in align([words[index] for index in kept], rest):
        in_whole = None if among_kept is None else kept[among_kept]
        while gaps and in_whole is not None and gaps[0] < in_whole:
            pairs.append((gaps.pop(0), None))
        pairs.append((in_whole, in_rest))
    return pairs + [(index, None) for index in gaps]


def without_words(analysis: Analysis, positions: Collection[int]) -> str:
    """Neighbours of a removed word stay apart, though a closing mark moves up to the word before."""
    text, gap = "", ""  # the removed text since the last kept word
    for index, (start, end) in enumerate(analysis.tokenized.words.spans):
        word = analysis.text[start:end]
        if index in positions:
            gap += word
            continue
        if gap and not (word[:1].isspace() or text[-1:].isspace()):
            would_join = text[-1:].isalnum() and word[:1].isalnum()
            if would_join or (gap[0].isspace() and word[:1] not in _CLOSING):
                text += " "
        text, gap = text + word, ""
    keeps_indent = analysis.text[:1].isspace() and 0 not in positions
    return text if keeps_indent else text.lstrip()
