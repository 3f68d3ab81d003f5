"""One pass over one sequence. Queries and keys are kept, and attention maps are built when asked for."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from heedful.core.model.memo import Memo
from heedful.core.model.network import Head, Model
from heedful.core.model.packing import MASKED, Segment, segments
from heedful.core.model.probe import Heads, Probe


class Trace:
    def __init__(self, model: Model, ids: tuple[int, ...], ablated: frozenset[Head]) -> None:
        self.model, self.ids = model, ids
        self.head_mask = model.head_mask(ablated) if ablated else None
        probe = Probe(range(model.n_layers), head_mask=self.head_mask, stop_at=model.n_layers - 1)
        self.stream = model.enter(model.embed([ids]))
        model.run(self.stream, probe)
        self.layers, self.inputs = probe.layers, probe.inputs
        self.segments = segments([len(ids)] * len(ids), model.device)
        self.forget()
        self.n_bytes = 4 * len(ids) * (4 * model.width * model.n_layers + len(ids)) + 500_000

    def forget(self) -> None:
        self.results = Memo(64)  # small ones only, such as a score for each token

    def heads(self, layer: int, head: int | None = None) -> Heads:
        heads = self.layers[self.model.layer_index(layer)]
        return heads if head is None else heads.only(self.model.head_index(head))

    def square(self, rows: Callable[[Segment], Tensor], fill: float) -> Tensor:
        """Assemble a [query, key] matrix by segments, which fit the CPU's cache and skip the masked half."""
        matrix = torch.full((len(self.ids), len(self.ids)), fill, device=self.model.device)
        for segment in self.segments:
            matrix[segment.queries, segment.keys] = rows(segment)
        return matrix

    def attention(self, layer: int, head: int | None = None) -> Tensor:
        """One head's weights, or the mean of all: [query, key]."""
        heads = self.heads(layer, head)
        return self.square(lambda part: heads.logits(part).softmax(-1).mean(0), 0.0)

    def pooled_attention(self, layer: int, head: int, start: int, step: int) -> np.ndarray:
        """The largest weight in each block of `step` queries and keys, from position `start` on."""
        weights = self.attention(layer, head)[None, start:, start:]
        return torch.nn.functional.max_pool2d(weights, step, ceil_mode=True)[0].cpu().numpy()

    def log_attention(self, layer: int, head: int | None = None) -> Tensor:
        return self.square(self.heads(layer, head).log_mean, MASKED)

    def resume(self, layer: int, head_mask: Tensor | None) -> Tensor:
        """Run on from a layer, once for each mask: [mask, row, width]."""
        hidden = self.inputs[layer].expand(1 if head_mask is None else len(head_mask), -1, -1)
        return self.model.run(replace(self.stream, hidden=hidden, layer=layer), Probe(head_mask=head_mask))

    @property
    def hidden(self) -> Tensor:
        """The final hidden states, [row, width]. Only the last block is left to run."""
        return self.results.get("hidden", lambda: self.resume(self.model.n_layers - 1, self.head_mask)[0])

    @property
    def next_log_probs(self) -> Tensor:
        return self.results.get("next", lambda: self.model.log_probs(self.hidden[-1:])[0])


def trace(model: Model, ids: Sequence[int], ablated: frozenset[Head] = frozenset()) -> Trace:
    return model.traces.get((tuple(ids), ablated), lambda: Trace(model, tuple(ids), ablated))
