"""KL importance (Agarwal and Mahajan): how far a token's attention moves between two layers."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from heedful.core.model.network import Model
from heedful.core.model.packing import MASKED, Segment, pack, segments
from heedful.core.model.probe import Heads, Probe
from heedful.core.model.trace import Trace
from heedful.core.scores.options import Options
from heedful.progress import track


def diverge(log_p: Tensor, log_q: Tensor, kind: str = "kl") -> Tensor:
    """Divergence in nats along the last axis, from log-probabilities."""
    if kind == "reverse":
        return diverge(log_q, log_p)
    if kind == "js":
        log_middle = torch.logaddexp(log_p, log_q) - math.log(2)
        return (diverge(log_p, log_middle) + diverge(log_q, log_middle)) / 2
    return (log_p.exp() * (log_p - log_q)).sum(-1).clamp(min=0)


def paper_kl(first: Heads, last: Heads, parts: Sequence[Segment]) -> Tensor:
    """The default reading, for each row of a sequence or a packed tree."""
    return torch.cat([diverge(first.log_mean(part), last.log_mean(part)) for part in parts])


def paper_kl_of_many(model: Model, sequences: Sequence[Sequence[int]]) -> list[np.ndarray]:
    found: dict[int, np.ndarray] = {}
    last = model.n_layers - 1
    for block in track(pack(sequences), "Scoring"):
        parts = segments(block.ends, model.device)
        probe = Probe({0, last}, parts, stop_at=last)
        model.run_block(block, probe)
        scores = paper_kl(probe.layers[0], probe.layers[last], parts).cpu().numpy()
        found |= {index: scores[path] for index, path in block.paths.items()}
    return [found[index] for index in range(len(sequences))]


def _log_distributions(trace: Trace, layer: int, options: Options, token: int | None = None) -> Tensor:
    """The distribution that stands for each token, or for one: [head or their mean, token, other token]."""
    heads: Sequence[int | None] = range(trace.model.n_heads) if options.per_head else [options.head]
    found = []
    for head in heads:
        log_weights = trace.log_attention(layer, head)
        if options.drop_first:
            log_weights[:, 0] = MASKED
            log_weights[1:] = log_weights[1:].log_softmax(-1)
        if options.received:
            log_weights = log_weights.T.log_softmax(-1)
        if options.drop_first:
            log_weights[0] = math.nan
        found.append(log_weights if token is None else log_weights[token])
    return torch.stack(found)


def kl(trace: Trace, options: Options) -> Tensor:
    if options.is_paper_reading:
        return paper_kl(trace.heads(options.layers[0]), trace.heads(options.layers[1]), trace.segments)
    first, last = (_log_distributions(trace, layer, options) for layer in options.layers)
    return diverge(first, last, options.divergence).mean(0)


def explain(trace: Trace, token: int, options: Options) -> tuple[Tensor, Tensor]:
    """One token's divergence from the first chosen layer to each, and its distribution in the two chosen."""
    by_layer = torch.stack(
        [_log_distributions(trace, layer, options, token) for layer in track(list(trace.layers), "Comparing layers")]
    )
    chosen = by_layer[list(options.layers)]  # [2, head, other token]
    return diverge(chosen[0], by_layer, options.divergence).mean(-1), chosen.exp().mean(1)


def kl_adjusted(trace: Trace, options: Options) -> Tensor:
    """Later rows have more entries, and so more room to differ: divide by the log of their number."""
    position = torch.arange(len(trace.ids), device=trace.model.device)
    entries = len(position) - position if options.received else position + 1 - int(options.drop_first)
    return torch.where(entries > 1, kl(trace, options) / entries.log(), math.nan)
