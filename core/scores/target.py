"""The prediction that a score explains."""

from collections.abc import Container
from dataclasses import dataclass

import torch
from torch import Tensor

from heedful.core.model.probe import Probe
from heedful.core.model.trace import Trace


@dataclass(frozen=True)
class Target:
    """The log-probability of some tokens after a context, less that of a contrast."""

    continuation: tuple[int, ...]
    contrast: tuple[int, ...] = ()

    def log_prob(
        self, context: Trace, embeddings: Tensor, record: Container[int] = (), probes: list[Probe] | None = None
    ) -> Tensor:
        """Differentiable, for embeddings [batch, token, width] in place of the context's own.

        `probes`, if given, collects each pass's record of the layers in `record`.
        """
        model, total, passes = context.model, embeddings.new_zeros(len(embeddings)), {}
        for sign, ids in ((1, self.continuation), (-1, self.contrast)):
            if ids and ids[:-1] not in passes:  # two single tokens share one pass
                probe = Probe(record, head_mask=context.head_mask)
                forced = model.embed(ids)[:-1].expand(len(embeddings), -1, -1)
                hidden = model.run(model.enter(torch.cat([embeddings, forced], 1)), probe)
                passes[ids[:-1]] = model.log_probs(hidden[:, -len(ids) :])
                if probes is not None:
                    probes.append(probe)
            if ids:
                total = total + sign * passes[ids[:-1]][:, range(len(ids)), list(ids)].sum(-1)
        return total
