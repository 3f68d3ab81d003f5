"""Scores that take a part of the text out, and see what becomes of the target."""

import math

import torch
from torch import Tensor

from heedful.core.model.trace import Trace
from heedful.core.scores.target import Target


def erasure(trace: Trace, target: Target) -> Tensor:
    """The target less its value with the unit deleted."""
    return _spread(trace, target, target.own_value(trace) - target.values_without(trace, target.units, "Erasing"))


def influence(trace: Trace, target: Target) -> Tensor:
    """The mean of two shares: of what the target loses without the unit, and of what it gains from the unit alone.

    The first by itself rewards any word that holds the sentence together, and the second ignores the context. The unit
    is made blank and not deleted, which would bring its neighbours together.
    """
    loss = target.own_value(trace) - target.values_without(trace, target.units, "Blanking", blank=True)
    everything = frozenset().union(*target.units)
    alone = target.values_without(trace, [everything, *(everything - unit for unit in target.units)], "Isolating")
    both = torch.stack([loss, alone[1:] - alone[0]])  # the gain is nan where no start token would be left to read
    shares = both / both.abs().sum(1, keepdim=True).clamp(min=1e-6)
    return _spread(trace, target, shares.nanmean(0))


def _spread(trace: Trace, target: Target, by_unit: Tensor) -> Tensor:
    """Each unit's score shared among its tokens, so that they add up to it."""
    scores = torch.full((len(trace.ids),), math.nan, device=by_unit.device)
    for rows, score in zip(target.units, by_unit, strict=True):
        scores[list(rows)] = score / len(rows)
    return scores
