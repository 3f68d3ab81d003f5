"""The path that always works: let the model run its own attention, and watch what goes into softmax."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from heedful.core.model.attention import MASKED, ObservedHeads
from heedful.core.model.probe import Probe

_SOFTMAX = {torch.nn.functional.softmax, torch.softmax, Tensor.softmax}
_PRODUCTS = {torch.matmul, torch.bmm, Tensor.matmul, Tensor.bmm, Tensor.__matmul__}


class WatchAttention(TorchFunctionMode):
    """A layer's attention is its first softmax over all pairs of rows, and the product that follows it.

    A mode holds for the calling thread only, so other visitors' passes do not see it.
    """

    def __init__(self, probe: Probe, batch: int, n_heads: int, n_rows: int) -> None:
        super().__init__()
        self._probe, self._shape = probe, torch.Size([batch, n_heads, n_rows, n_rows])
        self._logits: Tensor | None = None
        self._seen_layer = -1

    def __torch_function__(self, func: Callable, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func in _SOFTMAX and self._probe.layer != self._seen_layer and self._is_map(args[0]):
            self._logits, self._seen_layer = args[0], self._probe.layer
        elif func in _PRODUCTS and self._logits is not None and self._is_map(args[0]):
            logits, self._logits = self._logits, None
            return self._mix(func, logits, *args)
        return func(*args, **(kwargs or {}))

    def _is_map(self, tensor: Tensor) -> bool:
        return tensor.shape[-2:] == self._shape[-2:] and tensor.numel() == self._shape.numel()

    def _mix(self, product: Callable, logits: Tensor, weights: Tensor, value: Tensor) -> Tensor:
        """Some models fold the heads into the batch axis."""
        by_head = value.reshape(*self._shape[:3], -1).float()
        if self._probe.layer in self._probe.record or self._probe.layer == self._probe.stop_at:
            self._probe.reached(ObservedHeads(by_head, _with_one_mask_value(logits.reshape(self._shape).float())))
        output = product(weights, by_head.to(value.dtype).reshape(value.shape))
        edited = self._probe.at("heads", output.reshape(*self._shape[:3], -1).transpose(1, 2))
        return edited.transpose(1, 2).reshape(output.shape)


def _with_one_mask_value(logits: Tensor) -> Tensor:
    """Models mask with -10,000, with the least number of their precision, or with minus infinity."""
    return logits.masked_fill(logits < logits.amax(-1, keepdim=True) - 5000, MASKED)
