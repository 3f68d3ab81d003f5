"""A test of an explanation, made on the spot."""

from typing import NamedTuple

import numpy as np
import pandas as pd

_AGREE_WITHIN = 3  # ranks
MOST_UNITS_ERASED = 80  # for the check alone; erasure costs the square of this


class Check(NamedTuple):
    """A test of an explanation. With a contrast, each probability is the target's share of the two.

    A unit that occurs more than once is named with its position, as in "John (9)".
    """

    top: str  # the unit that scores highest
    probability: float
    probability_without: float
    change: float  # of the target's value, in nats; it still tells when both probabilities round to 0
    top_by_relevance: str
    top_by_erasure: str | None  # None if the text has too many units to erase each
    agree: bool  # each of those two has the other's top unit above zero and among its first three
    is_backed: bool  # at least one of them has `top` there
    is_for: bool = True  # False if no unit speaks for the target; each top is then the strongest against it


def highest(scores: pd.DataFrame) -> int:
    return int(scores["score"].fillna(-np.inf).idxmax())


def reversed_ranking(scores: pd.DataFrame) -> pd.DataFrame:
    return scores.assign(score=-scores["score"], rank=scores["score"].rank(method="first"))


def name_of_highest(scores: pd.DataFrame) -> str:
    name = scores["token"][position := highest(scores)]
    return f"{name} ({position})" if (scores["token"] == name).sum() > 1 else name


def agreement(top: int, relevance: pd.DataFrame, erasure: pd.DataFrame | None) -> tuple[str, str | None, bool, bool]:
    """The fields of a `Check` from `top_by_relevance` to `is_backed`."""
    if erasure is None:
        return name_of_highest(relevance), None, True, _is_near_the_top(relevance, top)
    agree = _is_near_the_top(relevance, highest(erasure)) and _is_near_the_top(erasure, highest(relevance))
    is_backed = _is_near_the_top(relevance, top) or _is_near_the_top(erasure, top)
    return name_of_highest(relevance), name_of_highest(erasure), agree, is_backed


def _is_near_the_top(scores: pd.DataFrame, position: int) -> bool:
    return bool(scores["score"][position] > 0 and scores["rank"][position] <= _AGREE_WITHIN)
