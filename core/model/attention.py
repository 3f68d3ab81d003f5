"""One layer's attention. Every score, map and lesson gets its weights from `Heads.logits`."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import torch
from torch import Tensor

MASKED = -1e30  # finite, so that differences of masked log-weights are never nan
SEGMENT_ROWS = 64  # so many queries fit the processor's cache, and memory stays linear in the length
_MASKS_KEPT_UP_TO = 2048  # rows


@dataclass(frozen=True)
class Segment:
    """Some consecutive queries, and the only keys that any of them may see."""

    queries: slice
    keys: slice | Tensor
    is_ancestor: Tensor | None = None  # [query, key], where several texts share the rows as a tree


def segments_of(n_rows: int, is_causal: bool) -> list[Segment]:
    """For one sequence. Under a causal mask they skip the masked half."""
    stops = {start: min(start + SEGMENT_ROWS, n_rows) for start in range(0, n_rows, SEGMENT_ROWS)}
    return [Segment(slice(start, stop), slice(stop if is_causal else n_rows)) for start, stop in stops.items()]


@dataclass(frozen=True)
class Visibility:
    """Which keys each query may see, by the model's own rule: causal, within a window, or all."""

    rule: Callable[..., Tensor]  # a mask function of `transformers`: (batch, head, query, key) to bool
    queries: Tensor  # each row's position
    keys: Tensor
    _masks: dict[tuple[int, int, int], Tensor] = field(default_factory=dict, init=False)  # shared by the layers

    def mask(self, segment: Segment) -> Tensor:
        """0 or MASKED: [query, key]."""
        span = segment.queries.start, segment.queries.stop, segment.keys.stop if isinstance(segment.keys, slice) else -1
        if span in self._masks:
            return self._masks[span]
        queries, keys = self.queries[segment.queries, None], self.keys[None, segment.keys]
        first = keys.new_zeros(1)  # of the batch and of the heads, which all have the same mask
        sees = self.rule(first, first, queries, keys).expand(len(queries), keys.shape[1])
        if segment.is_ancestor is not None:
            sees = sees & segment.is_ancestor
        mask = torch.where(sees, 0.0, MASKED).float()
        if len(self.keys) <= _MASKS_KEPT_UP_TO:
            self._masks[span] = mask
        return mask


@dataclass(frozen=True)
class Heads:
    """Tensors may have a batch axis before the head axis."""

    value: Tensor  # [head, row, size]

    def logits(self, segment: Segment) -> Tensor:
        """What goes into softmax: [head, query, key]."""
        raise NotImplementedError

    def select(self, index: int | slice) -> Self:
        """Index the first axis: one sequence of a batch, or some heads of a sequence."""
        raise NotImplementedError

    def along(self, rows: list[int]) -> Self:
        """One text of a tree. A sequence that has its rows to itself is that text already."""
        return self

    def sees(self, segment: Segment) -> Tensor:
        """Whether each key is in each query's view: [query, key]."""
        return self.select(slice(1)).logits(segment)[0] > MASKED / 2

    def weights(self, segment: Segment) -> Tensor:
        return self.logits(segment).softmax(-1)

    def log_mean(self, segment: Segment) -> Tensor:
        """Log of the mean weight over heads, [query, key]. In logs, so that nothing underflows."""
        log_weights = self.logits(segment).log_softmax(-1)
        peak = log_weights.amax(-3, keepdim=True)
        return (log_weights - peak).clamp(min=-80).exp().mean(-3).log() + peak.squeeze(-3)  # denormals are slow

    def row(self, query: int) -> Tensor:
        """What one query attends to: [head, key]."""
        return self.weights(Segment(slice(query, query + 1), slice(None)))[..., 0, :]


@dataclass(frozen=True)
class ProductHeads(Heads):
    """Kept as queries and keys, which are far smaller than the weights that they make."""

    query: Tensor
    key: Tensor
    visibility: Visibility
    scale: float
    soft_cap: float | None = None

    def scaled(self, segment: Segment) -> Tensor:
        """Before the mask: [head, query, key]."""
        scores = self.query[..., segment.queries, :] * self.scale @ self.key[..., segment.keys, :].mT
        return scores if self.soft_cap is None else torch.tanh(scores / self.soft_cap) * self.soft_cap

    def logits(self, segment: Segment) -> Tensor:
        return self.scaled(segment).add_(self.visibility.mask(segment))

    def select(self, index: int | slice) -> Self:
        return replace(self, value=self.value[index], query=self.query[index], key=self.key[index])

    def along(self, rows: list[int]) -> Self:
        positions = self.visibility.keys[rows]
        value, query, key = (part[..., rows, :] for part in (self.value, self.query, self.key))
        visibility = Visibility(self.visibility.rule, positions, positions)
        return replace(self, value=value, query=query, key=key, visibility=visibility)


@dataclass(frozen=True)
class ObservedHeads(Heads):
    """Whatever the model's own eager attention gave to softmax, by a formula that Heedful need not know."""

    observed: Tensor  # [head, query, key]

    def logits(self, segment: Segment) -> Tensor:
        return self.observed[..., segment.queries, segment.keys]

    def select(self, index: int | slice) -> Self:
        return replace(self, value=self.value[index], observed=self.observed[index])
