"""Scores read off attention weights."""

import math

import torch
from torch import Tensor

from heedful.core.model.trace import Trace
from heedful.core.scores.options import Options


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


def mean_attention(trace: Trace, _options: Options) -> Tensor:
    return torch.stack([heads.row(len(trace.ids) - 1) for heads in trace.layers.values()]).mean((0, 1))


def with_one(value: Tensor) -> Tensor:
    """Values extended to meet the bias row of `Model.output_projection`."""
    return torch.nn.functional.pad(value, (0, 1), value=1)


def squared_norms(value: Tensor, gram: Tensor) -> Tensor:
    """`‖with_one(value) @ W‖²` from `W @ W.T`, without building vectors of the model's width: [head, key]."""
    return ((with_one(value) @ gram) * with_one(value)).sum(-1).clamp(min=0)


def norm_attention(trace: Trace, _options: Options) -> Tensor:
    """ATTN-N of Kobayashi et al. (2020): each weight times the length of the vector that it carries."""
    query, grams = len(trace.ids) - 1, trace.model.output_grams
    rows = torch.stack(
        [heads.row(query) * squared_norms(heads.value, grams[layer]).sqrt() for layer, heads in trace.layers.items()]
    )
    return (rows / rows.sum(-1, keepdim=True)).mean((0, 1))


def rollout(trace: Trace, _options: Options) -> Tensor:
    """Abnar and Zuidema (2020). Only the last row is needed, so it is multiplied in from the left."""
    row = torch.zeros(len(trace.ids), device=trace.model.device)
    row[-1] = 1
    for layer in reversed(trace.layers):
        row = (row @ trace.attention(layer) + row) / 2
    return row
