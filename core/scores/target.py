"""The prediction that a score explains."""

from dataclasses import dataclass

import torch
from torch import Tensor

from heedful.core.model.network import Model
from heedful.core.model.probe import Probe
from heedful.core.model.trace import Trace


@dataclass(frozen=True)
class Target:
    """The log-probability of some tokens after a context, less that of a contrast."""

    continuation: tuple[int, ...]
    contrast: tuple[int, ...] = ()

    def log_prob(self, context: Trace, embeddings: Tensor) -> Tensor:
        """Differentiable, for a batch of embeddings [batch, token, width] in place of the context's own."""
        model, total, passes = context.model, embeddings.new_zeros(len(embeddings)), {}
        for sign, ids in ((1, self.continuation), (-1, self.contrast)):
            if ids:
                if ids[:-1] not in passes:  # two single tokens share one pass
                    passes[ids[:-1]] = _log_probs_along(model, embeddings, ids, context.head_mask)
                total = total + sign * passes[ids[:-1]][:, range(len(ids)), list(ids)].sum(-1)
        return total


def _log_probs_along(model: Model, embeddings: Tensor, ids: tuple[int, ...], head_mask: Tensor | None) -> Tensor:
    forced = model.embed(ids)[:-1].expand(len(embeddings), -1, -1)
    hidden = model.run(model.enter(torch.cat([embeddings, forced], 1)), Probe(head_mask=head_mask))
    return model.log_probs(hidden[:, -len(ids) :])
