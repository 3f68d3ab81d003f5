"""What changes when words are taken out of a text."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import pandas as pd

from heedful.core.alignment import Pair, align
from heedful.core.analysis import Analysis, analyze
from heedful.core.compare import compare_attention, compare_predictions
from heedful.core.provenance import record, settings_of
from heedful.errors import InputError

_CLOSING = ".,;:!?)]\"'”’…"


@dataclass(frozen=True)
class Removal:
    prediction: pd.DataFrame  # of `compare_predictions`: `a` is the whole text, and `b` what is left of it
    attention_change: pd.DataFrame  # in the last layer, by word


def up_to(analysis: Analysis, position: int) -> Analysis:
    """The text as far as a token, after the start token: what the prediction there is made from."""
    _, end = analysis.tokenized.tokens.spans[position]
    part = analyze(analysis.text[:end], analysis.model, bos=analysis.tokenized.takes_start, ablate=analysis.ablated)
    if part.ids != analysis.ids[: position + 1]:
        raise InputError(f"The text cannot be cut after token {position} without changing it. Predict after another.")
    return part


def remove_words(whole: Analysis, positions: Collection[int], **target: Any) -> Removal:
    """`target` is a `continuation` and a `contrast`, whose probabilities come first in the prediction."""
    words = whole.tokenized.words.labels
    rest = analyze(without_words(whole, positions), whole.model, whole.bos, whole.ablated)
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
    return text.lstrip() if 0 in positions else text
