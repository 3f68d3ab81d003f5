"""Scores from gradients at the input embeddings."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from heedful.core.model.packing import BLOCK_ROWS
from heedful.core.model.probe import Probe
from heedful.core.model.trace import Trace
from heedful.core.scores.options import Options
from heedful.core.scores.target import Target
from heedful.progress import track

STEPS = 50


class Sensitivity(NamedTuple):
    """Norms of the gradient of the target's log-probability."""

    embeddings: Tensor  # [token]
    early_values: dict[int, Tensor]  # by layer, from 1 to a quarter of the depth: [head, token]


def sensitivity(trace: Trace, target: Target) -> Sensitivity:
    """One backward pass serves both `gradient` and `reliance`."""
    return trace.results.get(("sensitivity", target), lambda: _backward(trace, target))


@torch.enable_grad()
def _backward(trace: Trace, target: Target) -> Sensitivity:
    depth, probes = trace.model.n_layers, list[Probe]()
    early = range(1, max(depth // 4, 1) + 1) if depth > 1 else range(1)
    embeddings = trace.model.embed([trace.ids]).requires_grad_()
    log_prob = target.log_prob(trace, embeddings, early, probes)
    values = [probe.values[layer] for probe in probes for layer in early]
    at_embeddings, *at_values = torch.autograd.grad(log_prob, [embeddings, *values])
    by_pass = torch.stack([part[0, :, : len(trace.ids)] for part in at_values]).unflatten(0, (len(probes), -1))
    return Sensitivity(at_embeddings[0].norm(dim=-1), dict(zip(early, by_pass.sum(0).norm(dim=-1), strict=True)))


def gradient(trace: Trace, target: Target) -> Tensor:
    return sensitivity(trace, target).embeddings


@torch.enable_grad()
def attention_gradient(trace: Trace, options: Options) -> Tensor:
    """Of half the sum of squared weights; their plain sum is constant."""
    model, layer = trace.model, trace.model.layer_index(options.layer)
    embeddings = model.embed([trace.ids]).requires_grad_()
    probe = Probe({layer}, head_mask=trace.head_mask, stop_at=layer)
    model.run(model.enter(embeddings), probe)
    focus = torch.stack(
        [probe.layers[layer].logits(part).softmax(-1).mean(0).square().sum() / 2 for part in trace.segments]
    ).sum()
    return torch.autograd.grad(focus, embeddings)[0][0].norm(dim=-1)


def _faded(embeddings: Tensor, strengths: Tensor) -> Tensor:
    """One copy of [token, width] for each strength. The start token is never faded."""
    path = strengths[:, None, None] * embeddings
    path[:, 0] = embeddings[0]
    return path


@torch.enable_grad()
def integrated_gradients(trace: Trace, target: Target) -> Tensor:
    """Sundararajan et al. (2017), from zero token embeddings, by Gauss-Legendre quadrature."""
    embeddings = trace.model.embed(trace.ids)
    nodes, weights = (embeddings.new_tensor(values) for values in np.polynomial.legendre.leggauss(STEPS))
    mean_gradient = torch.zeros_like(embeddings)
    for steps in track(torch.arange(STEPS).split(max(BLOCK_ROWS // 2 // len(embeddings), 1)), "Integrating"):
        path = _faded(embeddings, (nodes[steps] + 1) / 2).requires_grad_()
        (gradients,) = torch.autograd.grad(target.log_prob(trace, path).sum(), path)
        mean_gradient += torch.einsum("s,stw->tw", weights[steps] / 2, gradients)
    return (mean_gradient * embeddings).sum(-1)


def change_from_blank(trace: Trace, target: Target) -> float:
    """What integrated gradients should add up to."""
    embeddings = trace.model.embed(trace.ids)
    blank, whole = target.log_prob(trace, _faded(embeddings, embeddings.new_tensor([0, 1])))
    return float(whole - blank)
