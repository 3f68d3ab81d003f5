"""What the prediction loses when each head in turn is ablated."""

import torch
from torch import Tensor

from heedful.core.model.probe import Edit
from heedful.core.model.trace import Trace
from heedful.core.model.variants import run_variants
from heedful.core.scores.divergence import diverge
from heedful.core.scores.target import Target
from heedful.progress import track


def ablation_effects(trace: Trace, target: Target) -> Tensor:
    """For a target of one token: the KL from the predicted distribution, and the target's change: [layer, head, 2]."""
    model, row = trace.model, target.output_row(trace.model)
    before = trace.logits(row)
    effects = []
    for layer in track(range(model.n_layers), "Ablating each head", range(model.n_layers, 0, -1)):

        def make_edit(variant: Tensor, _position: Tensor, layer: int = layer) -> Edit:
            is_ablated = (variant[..., None] == torch.arange(model.n_heads, device=model.device))[..., None]
            fill = trace.ablation.fill(model, layer)
            return Edit("heads", lambda at, own: torch.where(is_ablated, fill, own) if at == layer else own)

        after = model.logits(run_variants(trace, layer, [0] * model.n_heads, make_edit, [row]))
        moved = diverge(model.log_distribution(before), model.log_distribution(after[:, 0]))
        effects.append(torch.stack([moved, target.read(model, after) - target.read(model, before[None])], -1))
    return torch.stack(effects)
