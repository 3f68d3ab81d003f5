"""Scores read off attention weights."""

import math

import torch
from torch import Tensor

from heedful.core.model.network import Model
from heedful.core.model.trace import Trace
from heedful.core.scores.options import Options
from heedful.core.scores.target import Target


def entropy(trace: Trace, options: Options) -> Tensor:
    return torch.special.entr(trace.attention(options.layer, options.head)).sum(-1)


def received(trace: Trace, options: Options) -> Tensor:
    """Relative to uniform causal attention, which would otherwise favour early tokens."""
    weights = trace.attention(options.layer, options.head)
    uniform = torch.ones_like(weights).tril()
    uniform /= uniform.sum(-1, keepdim=True)
    scores = weights.tril(-1).sum(0) / uniform.tril(-1).sum(0)
    scores[-1] = math.nan
    return scores


def mean_attention(trace: Trace, _target: Target) -> Tensor:
    return torch.stack([trace.row(layer) for layer in trace.layers]).mean((0, 1))


def carried(model: Model, layer: int, value: Tensor) -> Tensor:
    """The vector that attending to each key adds to the residual stream: [head, key, width]."""
    projection, bias = model.output_projection(layer)
    return value @ projection + bias


def norm_attention(trace: Trace, _target: Target) -> Tensor:
    """ATTN-N of Kobayashi et al. (2020)."""
    rows = torch.stack(
        [trace.row(layer) * carried(trace.model, layer, heads.value).norm(dim=-1) for layer, heads in trace.layers.items()]
    )
    return (rows / rows.sum(-1, keepdim=True)).mean((0, 1))


def rollout(trace: Trace, _target: Target) -> Tensor:
    """Abnar and Zuidema (2020). Only the last row is needed, so it is multiplied in from the left."""
    row = torch.zeros(len(trace.ids), device=trace.model.device)
    row[-1] = 1
    for layer in reversed(trace.layers):
        row = (row @ trace.attention(layer) + row) / 2
    return row
