"""A cheap stand-in for occlusion, from one forward and one backward pass. docs/methods.md says how it was chosen."""

import torch
from torch import Tensor

from heedful.core.model.probe import Probe
from heedful.core.model.trace import Trace
from heedful.core.scores.attention import norm_weighted_row
from heedful.core.scores.target import Target


@torch.enable_grad()
def reliance(trace: Trace, target: Target) -> Tensor:
    """Norm-weighted attention to a token, times the prediction's sensitivity to its values in early layers."""
    model, length = trace.model, len(trace.ids)
    early, probes = range(1, max(model.n_layers // 4, 1) + 1), list[Probe]()
    log_prob = target.log_prob(trace, model.embed([trace.ids]).requires_grad_(), probes)
    gradients = torch.autograd.grad(log_prob, [probe.values[layer] for probe in probes for layer in early])
    with torch.no_grad():
        by_layer = (
            torch.stack([gradient[0, :, :length] for gradient in gradients]).unflatten(0, (len(probes), -1)).sum(0)
        )
        values = torch.stack([probes[0].layers[layer].value[:, :length] for layer in early])
        sensitivity = (by_layer.norm(dim=-1) * values.norm(dim=-1)).sum((0, 1))
        scores = norm_weighted_row(model, probes[0].layers, length - 1) * sensitivity
        scores[0] = 0
        # The last token reaches the prediction through the residual stream, which attention does not show.
        scores[-1] = 2 * scores.max().clamp(min=1e-30)
        return scores / scores.sum()
