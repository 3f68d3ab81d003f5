"""Scores that take a part of the text out, and see what becomes of the target."""

import math

import torch
from torch import Tensor

from heedful.core.model.trace import Trace
from heedful.core.scores.target import Target


def erasure(trace: Trace, target: Target) -> Tensor:
    """The target less its value with the unit deleted."""
    left = trace.results.get(("erased", target), lambda: target.values_without(trace, target.units, "Erasing"))
    return _spread(trace, target, target.own_value(trace) - left)


def influence(trace: Trace, target: Target) -> Tensor:
    """The mean of erasure and of the fall with the unit made blank.

    Deleting a word also moves its neighbours together, and a blank is a token that the model has never read. Each
    distorts in its own way, so what they share is the word's own effect.
    """
    blanking = target.own_value(trace) - target.values_without(trace, target.units, "Blanking", blank=True)
    return torch.stack([erasure(trace, target), _spread(trace, target, blanking)]).nanmean(0)


def _spread(trace: Trace, target: Target, by_unit: Tensor) -> Tensor:
    """Each unit's score shared among its tokens, so that they add up to it."""
    scores = torch.full((len(trace.ids),), math.nan, device=by_unit.device)
    for rows, score in zip(target.units, by_unit, strict=True):
        scores[list(rows)] = score / len(rows)
    return scores
