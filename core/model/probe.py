"""The attention function that every loaded model calls. All that a request changes travels in its probe."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from heedful.core.model.packing import Segment

IMPLEMENTATION = "heedful"


class StopAtKeys(Exception):  # control flow, not an error
    """Leaves a block as soon as its queries and keys are known."""


@dataclass(frozen=True)
class Heads:
    """What one layer's attention was given."""

    query: Tensor  # [head, row, size]
    key: Tensor
    value: Tensor
    scale: float

    def logits(self, segment: Segment) -> Tensor:
        """Scaled and masked scores: [head, query, key]."""
        query, key = self.query[:, segment.queries], self.key[:, segment.keys]
        return torch.baddbmm(segment.mask, query, key.mT, alpha=self.scale)

    def log_mean(self, segment: Segment) -> Tensor:
        """Log of the mean weight over heads, [query, key]. In logs, so that nothing underflows."""
        log_weights = self.logits(segment).log_softmax(-1)
        peak = log_weights.amax(0)
        return (log_weights - peak).clamp(min=-80).exp().mean(0).log() + peak  # denormals are slow

    def row(self, query: int) -> Tensor:
        """What one query attends to: [head, key up to the query]."""
        return (self.key[:, : query + 1] @ self.query[:, query, :, None] * self.scale)[..., 0].softmax(-1)

    def only(self, head: int) -> "Heads":
        return Heads(self.query[head, None], self.key[head, None], self.value[head, None], self.scale)

    def rows(self, path: list[int]) -> "Heads":
        return Heads(self.query[:, path], self.key[:, path], self.value[:, path], self.scale)


@dataclass
class Probe:
    record: Container[int] = ()  # the layers to keep
    segments: list[Segment] | None = None  # a tree's masks; None is plain causal attention
    head_mask: Tensor | None = None  # [batch, layer, head]: 0 ablates
    stop_at: int | None = None
    layers: dict[int, Heads] = field(default_factory=dict)
    values: dict[int, Tensor] = field(default_factory=dict)  # whole, so that gradients can be taken at them
    inputs: dict[int, Tensor] = field(default_factory=dict)  # to each recorded block: [batch, row, width]


def _attend(
    module: Any, query: Tensor, key: Tensor, value: Tensor, _mask: Any, *, probe: Probe, scaling: float, **_: Any
) -> tuple[Tensor, None]:
    layer = module.layer_idx
    if (groups := query.shape[1] // key.shape[1]) > 1:
        key, value = key.repeat_interleave(groups, 1), value.repeat_interleave(groups, 1)
    if layer in probe.record:
        probe.layers[layer] = Heads(query[0], key[0], value[0], scaling)
        probe.values[layer] = value
    if layer == probe.stop_at:
        raise StopAtKeys
    if probe.segments is None:
        output = scaled_dot_product_attention(query, key, value, is_causal=True, scale=scaling).transpose(1, 2)
    else:
        parts = [
            scaled_dot_product_attention(
                query[:, :, part.queries], key[:, :, part.keys], value[:, :, part.keys], part.mask, scale=scaling
            ).transpose(1, 2)
            for part in probe.segments
        ]
        output = torch.cat(parts, 1)
    if probe.head_mask is not None:
        output = output * probe.head_mask[:, layer, None, :, None]
    return output, None  # [batch, row, head, size]


AttentionInterface.register(IMPLEMENTATION, _attend)
