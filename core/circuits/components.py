"""Direct contributions: what the embedding, each head and each MLP write towards the target, by the stream alone."""

from typing import NamedTuple

import torch
from torch import Tensor

from heedful.core.model.network import Model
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
    difference = logits[target.wanted[0]] - _rival_logit(model, target, logits)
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


def rival_of(model: Model, target: Target) -> str:
    """What the target's logit is set against, in words."""
    if rival := _rival_ids(model, target):
        return f"that of “{model.name_of(rival)}”"
    return "zero" if _stands_alone(model) else "the mean logit"


def _rival_logit(model: Model, target: Target, logits: Tensor) -> Tensor | float:
    if rival := _rival_ids(model, target):
        return logits[rival[0]]
    return 0 if _stands_alone(model) else logits.mean()


def _rival_ids(model: Model, target: Target) -> tuple[int, ...]:
    if model.has_exclusive_labels and len(model.labels) == 2:
        return (1 - target.wanted[0],)
    return target.contrast


def _stands_alone(model: Model) -> bool:
    return model.kind == "classifier" and not model.has_exclusive_labels
