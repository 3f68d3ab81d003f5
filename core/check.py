"""A test of an explanation, made on the spot."""

from typing import NamedTuple

import numpy as np
import pandas as pd

_AGREE_WITHIN = 3  # ranks
MOST_UNITS_ERASED = 80  # for the check alone; erasure costs the square of this


class Check(NamedTuple):
    """A test of an explanation. With a contrast, each probability is the target's share of the two."""

    top: str  # the unit that scores highest
    probability: float
    probability_without: float
    top_by_relevance: str
    top_by_erasure: str | None  # None if the text has too many units to erase each
    agree: bool  # each of the two has the other's top unit above zero and among its first three


def highest(scores: pd.DataFrame) -> int:
    return int(scores["score"].fillna(-np.inf).idxmax())


def agreement(relevance: pd.DataFrame, erasure: pd.DataFrame | None) -> tuple[str, str | None, bool]:
    """The last three fields of a `Check`."""
    by_relevance = highest(relevance)
    if erasure is None:
        return relevance["token"][by_relevance], None, True
    by_erasure = highest(erasure)
    agree = _is_near_the_top(relevance, by_erasure) and _is_near_the_top(erasure, by_relevance)
    return relevance["token"][by_relevance], erasure["token"][by_erasure], agree


def _is_near_the_top(scores: pd.DataFrame, position: int) -> bool:
    return bool(scores["score"][position] > 0 and scores["rank"][position] <= _AGREE_WITHIN)
