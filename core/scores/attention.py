"""Scores read off attention weights."""

import torch
from torch import Tensor

from heedful.core.model.trace import Trace
from heedful.core.scores.options import Options
from heedful.core.scores.target import Target


def entropy(trace: Trace, options: Options) -> Tensor:
    heads = trace.heads(options.layer, options.head)
    return torch.cat([torch.special.entr(heads.weights(part).mean(0)).sum(-1) for part in trace.segments])


def received(trace: Trace, options: Options) -> Tensor:
    """From other tokens, relative to evenly spread attention, which under a causal mask favours early tokens."""
    heads = trace.heads(options.layer, options.head)
    totals = torch.zeros(2, len(trace.ids), device=trace.model.device)  # the real attention, and the even one
    for part in trace.segments:
        sees = heads.sees(part)
        both = torch.stack([heads.weights(part).mean(0), sees / sees.sum(-1, keepdim=True)])
        both.diagonal(part.queries.start, 1, 2).zero_()
        totals[:, part.keys] += both.sum(1)
    return totals[0] / totals[1]  # nan for a token that no other sees


def mean_attention(trace: Trace, target: Target) -> Tensor:
    return torch.stack([trace.heads(layer).row(target.query) for layer in range(trace.model.n_layers)]).mean((0, 1))


def with_one(value: Tensor) -> Tensor:
    """Values extended to meet the bias row of `Model.output_projection`."""
    return torch.nn.functional.pad(value, (0, 1), value=1)


def squared_norms(value: Tensor, gram: Tensor) -> Tensor:
    """`‖with_one(value) @ W‖²` from `W @ W.T`, without building vectors of the model's width: [head, key]."""
    return ((with_one(value) @ gram) * with_one(value)).sum(-1).clamp(min=0)


def norm_attention(trace: Trace, target: Target) -> Tensor:
    """ATTN-N of Kobayashi et al. (2020): each weight times the length of the vector that it carries."""
    rows = []
    for layer, gram in enumerate(trace.model.output_grams):
        heads = trace.heads(layer)
        carried = heads.row(target.query) * squared_norms(heads.value, gram).sqrt()  # [head, key]
        rows.append(carried / carried.sum(-1, keepdim=True))
    return torch.stack(rows).mean((0, 1))


def rollout(trace: Trace, target: Target) -> Tensor:
    """Abnar and Zuidema (2020). Only one row is needed, so it is multiplied in from the left."""
    row = torch.zeros(len(trace.ids), device=trace.model.device)
    row[target.query] = 1
    for layer in reversed(range(trace.model.n_layers)):
        heads, attended = trace.heads(layer), torch.zeros_like(row)
        for part in trace.segments:
            attended[part.keys] += row[part.queries] @ heads.weights(part).mean(0)
        row = (attended + row) / 2
    return row
