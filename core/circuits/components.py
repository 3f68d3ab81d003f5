"""Direct contributions: what the embedding, each head and each MLP write towards the target, by the stream alone."""

from typing import NamedTuple

import torch
from torch import Tensor

from heedful.core.model.probe import Edit, Probe, Site
from heedful.core.model.rules import CP_LRP, Propagating
from heedful.core.model.trace import Trace
from heedful.core.scores.gradients import differentiating
from heedful.core.scores.target import Target
from heedful.errors import UnsuitableModelError


class Contributions(NamedTuple):
    embedding: float
    heads: Tensor  # [layer, head]
    mlps: Tensor  # [layer]
    logit_difference: float  # what they add up to, with the biases


@differentiating()
def contributions(trace: Trace, target: Target) -> Contributions:
    """Cut off from its inputs, each part reaches the output only through the stream and its norms.

    With the norms' divisors held constant that route is linear, so a part's contribution is its output times the
    gradient at it. This holds wherever a family puts its norms.
    """
    model, parts = trace.model, dict[tuple[Site, int], Tensor]()
    if any(layer.mlp_output is None for layer in model.layers):
        raise UnsuitableModelError(f"The layers of {model.name} do not simply add heads and an MLP to one stream.")

    def cutting(site: Site) -> Edit:
        def cut(layer: int, activation: Tensor) -> Tensor:
            if site == "stream" and layer > 0:
                return activation
            return parts.setdefault((site, layer), activation.detach().requires_grad_()).clone()  # some add in place

        return Edit(site, cut)

    with Propagating(CP_LRP):
        outputs = model.run(
            [trace.ids], Probe(edits=[*trace.edits, cutting("stream"), cutting("heads"), cutting("mlp")])
        )
        logits = model.logits(outputs[0, [target.output_row(model)]])[0]
    difference = logits[target.wanted[0]] - _rival_logit(trace, target, logits)
    gradients = torch.autograd.grad(difference, list(parts.values()))
    shares = {
        key: (part * gradient).detach().float() for (key, part), gradient in zip(parts.items(), gradients, strict=True)
    }
    layers = range(model.n_layers)
    return Contributions(
        float(shares["stream", 0].sum()),
        torch.stack([shares["heads", layer].sum((0, 1, 3)) for layer in layers]),
        torch.stack([shares["mlp", layer].sum() for layer in layers]),
        float(difference.detach()),
    )


def _rival_logit(trace: Trace, target: Target, logits: Tensor) -> Tensor | float:
    if target.contrast:
        return logits[target.contrast[0]]
    stands_alone = trace.model.kind == "classifier" and not trace.model.has_exclusive_labels
    return 0 if stands_alone else logits.mean()
