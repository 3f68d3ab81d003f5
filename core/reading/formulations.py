"""Three readings of the last layer's attention (Oh and Schuler 2022, after Kobayashi et al.)."""

from typing import Any

import torch
from torch import Tensor

from heedful.core.model.attention import Heads, Segment
from heedful.core.model.network import Model
from heedful.core.scores.attention import squared_norms, with_one

NAMES = {"w": "ATTN-W", "n": "ATTN-N", "rln": "ATTNRL-N"}


def suffixes(model: Model) -> list[str]:
    """ATTNRL-N needs a layer norm straight after attention and its residual, as only GPT-2 has."""
    return list(NAMES) if model.architecture == "gpt2" else ["w", "n"]


class Formulations:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.projection = model.output_projection(-1)  # [head, size + 1, width]
        self.gram = model.output_grams[-1]
        if "rln" in suffixes(model):
            norm: Any = model.layers[-1].block.ln_2
            self.gain, self.eps = norm.weight.float(), norm.eps
            self.normed = self._centre_and_scale(self.projection)
            self.normed_gram = self.normed @ self.normed.mT
            self.bias = norm.bias.float() / model.n_heads
            self.normed_along_bias = self.normed @ self.bias[:, None]

    def rows(self, heads: Heads, inputs: Tensor, segment: Segment) -> dict[str, Tensor]:
        """For each formulation, rows that sum to 1: [head, query, key]. `inputs` are the block's."""
        weights, value = heads.weights(segment), heads.value[:, segment.keys]
        found = {"n": weights * squared_norms(value, self.gram).sqrt()[:, None]}
        if "rln" in suffixes(self.model):
            found["rln"] = self._with_residual_and_norm(weights, value, inputs[segment.queries].float())
        return {"w": weights} | {name: rows.div_(rows.sum(-1, keepdim=True)) for name, rows in found.items()}

    def _centre_and_scale(self, vectors: Tensor) -> Tensor:
        return self.gain * (vectors - vectors.mean(-1, keepdim=True))

    def _with_residual_and_norm(self, weights: Tensor, value: Tensor, x: Tensor) -> Tensor:
        """The queries are the last keys. Off the diagonal, the square is expanded to avoid wide tensors."""
        extended, start = with_one(value), value.shape[1] - len(x)
        y = x + torch.einsum("hqs,hsw->qw", weights @ extended, self.projection)
        inverse_sigma = (y.var(-1, correction=0, keepdim=True) + self.eps).rsqrt()  # [query, 1]
        by_key = torch.stack([squared_norms(value, self.normed_gram), (extended @ self.normed_along_bias)[..., 0]], 1)
        by_query = torch.cat([inverse_sigma.square(), 2 * inverse_sigma], 1)
        rows = (by_query @ by_key).add_(self.bias.square().sum()).clamp_(min=0).sqrt_().mul_(weights)
        own_weight = weights.diagonal(start, 1, 2)[..., None]  # [head, query, 1]
        own = own_weight * (extended[:, start:] @ self.normed) + self._centre_and_scale(x) / self.model.n_heads
        rows.diagonal(start, 1, 2).copy_((own * inverse_sigma + own_weight * self.bias).norm(dim=-1))
        return rows
