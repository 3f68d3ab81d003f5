"""Two analyses aligned by word: two sentences, or one under two models."""

from collections.abc import Collection
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from heedful.core.analysis import Analysis
from heedful.core.provenance import of_both, record, settings_of
from heedful.core.scores.divergence import diverge

GAP = "∅"
_CLOSING = ".,;:!?)]\"'”’…"


@dataclass(frozen=True)
class Comparison:
    """All tables have one row for each aligned word; a side that lacks the word has nan."""

    scores: pd.DataFrame
    attention_a: pd.DataFrame
    attention_b: pd.DataFrame
    attention_difference: pd.DataFrame  # b less a


def align(a: list[str], b: list[str]) -> list[tuple[int, int]]:
    """Pairs of indices. Words that replace each other pair up in order, and the rest pair with -1."""
    matcher = SequenceMatcher(None, [word.lower() for word in a], [word.lower() for word in b], autojunk=False)
    return [
        pair
        for _, i, i_end, j, j_end in matcher.get_opcodes()
        for pair in zip_longest(range(i, i_end), range(j, j_end), fillvalue=-1)
    ]


def compare(
    a: Analysis, b: Analysis, method: str = "kl", layer: int = -1, head: int | None = None, **options: Any
) -> Comparison:
    """`layer` and `head` choose the attention maps; `options` go to the score."""
    tables = [side.scores(method, "word", **options) for side in (a, b)]
    pairs = align(*(table["token"].tolist() for table in tables))
    scores, maps, settings = pd.DataFrame(index=range(len(pairs))), [], {}
    for index, (name, side, table) in enumerate(zip("ab", (a, b), tables, strict=True)):
        rows = [pair[index] for pair in pairs]
        scores[f"word_{name}"] = np.append(table["token"], GAP)[rows]
        scores[f"score_{name}"] = np.append(table["score"], np.nan)[rows]
        attention = side.attention(layer, head, "word")
        weights = attention.to_numpy()[int(side.bos) :, int(side.bos) :]
        maps.append(np.pad(weights, (0, 1), constant_values=np.nan)[np.ix_(rows, rows)])
        settings[name] = settings_of(table), settings_of(attention) | {"first_position": 0}
    labels = [x if x == y else f"{x} / {y}" for x, y in zip(scores["word_a"], scores["word_b"], strict=True)]
    scores = scores.assign(difference=scores["score_b"] - scores["score_a"]).set_axis(labels)
    frames = [scores, *(pd.DataFrame(weights, labels, labels) for weights in (*maps, maps[1] - maps[0]))]
    (score_a, map_a), (score_b, map_b) = settings["a"], settings["b"]
    made_by = of_both(score_a, score_b), map_a, map_b, of_both(map_a, map_b)
    return Comparison(*map(record, frames, made_by))


def compare_predictions(a: Analysis, b: Analysis, position: int | None = None, top: int = 6) -> pd.DataFrame:
    """The probability under each of the tokens that either finds likeliest next. Both need one vocabulary."""
    first, second = (side.context(position).next_log_probs for side in (a, b))
    ids = list(dict.fromkeys([*first.topk(top).indices.tolist(), *second.topk(top).indices.tolist()]))
    table = pd.DataFrame(
        {"token": [a.spell([i]) for i in ids], "a": first[ids].exp().tolist(), "b": second[ids].exp().tolist()}
    )
    return record(table, b.prediction_settings(position), kl=round(float(diverge(first, second)), 4))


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
            text += " " * (would_join or (gap[0].isspace() and word[:1] not in _CLOSING))
        text, gap = text + word, ""
    return text.lstrip()
