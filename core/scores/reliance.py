"""A cheap stand-in for occlusion, from one forward and one backward pass. docs/methods.md says how it was chosen."""

import torch
from torch import Tensor

from heedful.core.model.trace import Trace
from heedful.core.scores.attention import norm_attention
from heedful.core.scores.gradients import sensitivity
from heedful.core.scores.target import Target


def reliance(trace: Trace, target: Target) -> Tensor:
    """Norm-weighted attention to a token, times the prediction's sensitivity to its values in early layers."""
    early = sensitivity(trace, target).early_values
    products = torch.stack([norms * trace.heads(layer).value.norm(dim=-1) for layer, norms in early.items()])
    scores = norm_attention(trace, target) * products.sum((0, 1))
    scores[list(target.fixed)] = 0
    # The last token reaches the prediction through the residual stream, which attention does not show.
    scores[-1] = 2 * scores.max().clamp(min=1e-30)
    return scores / scores.sum()
