"""Faster layers for a frozen model. All use of PyTorch's private operators is here."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

# oneDNN uses AVX-512 on processors where PyTorch's default library does not. With AVX2 it gains nothing.
PACKING_PAYS = torch.backends.cpu.get_cpu_capability() == "AVX512"
_MOST_PARAMETERS = 400_000_000  # packed weights are a second copy
_FEW_ROWS = 192


class _PackedProduct(torch.autograd.Function):
    """Autograd through the bare operator only warns, and gives wrong gradients."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, layer: "FrozenLinear") -> Tensor:
        ctx.weight = layer.weight
        return torch.ops.mkldnn._linear_pointwise(x.contiguous(), layer.packed, layer.bias, "none", [], "")

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor, None]:
        return grads[0] @ ctx.weight, None


class FrozenLinear(nn.Module):
    """`weight` is [out, in], whatever layer this replaces."""

    def __init__(self, layer: nn.Linear | Conv1D, may_pack: bool) -> None:
        super().__init__()
        self.weight = (layer.weight.data.T if isinstance(layer, Conv1D) else layer.weight.data).contiguous()
        self.bias = self.weight.new_zeros(len(self.weight)) if layer.bias is None else layer.bias.data
        self.may_pack = may_pack
        self.packed: Tensor | None = None

    def forward(self, x: Tensor) -> Tensor:
        if self.may_pack and PACKING_PAYS and torch.backends.mkldnn.enabled:
            if self.packed is None:
                self.packed = torch.ops.mkldnn._reorder_linear_weight(self.weight, _FEW_ROWS)
            return _PackedProduct.apply(x, self)
        rows = x.flatten(0, -2)
        if x.is_cpu and 1 < len(rows) <= _FEW_ROWS:
            # With the weights as the left factor, a short input runs up to 1.7 times as fast.
            return torch.addmm(self.bias[:, None], self.weight, rows.T).T.contiguous().view(*x.shape[:-1], -1)
        return nn.functional.linear(x, self.weight, self.bias)


class SigmoidGELU(nn.Module):
    """GPT-2's GELU through `(1 + tanh(u)) / 2 = sigmoid(2u)`: PyTorch's tanh takes four times as long."""

    def forward(self, x: Tensor) -> Tensor:
        if x.requires_grad:
            return nn.functional.gelu(x, approximate="tanh")
        gain = 2 * math.sqrt(2 / math.pi)
        return torch.addcmul(x.new_tensor(gain), x, x, value=0.044715 * gain).mul_(x).sigmoid_().mul_(x)


def accelerate(network: nn.Module, device: torch.device) -> None:
    """Swap in faster layers that compute the same thing."""
    # Freeing one large buffer makes glibc keep freed memory, which saves a tenth of a pass in page faults.
    torch.empty(31_000_000, dtype=torch.uint8)
    may_pack = (
        device.type == "cpu"
        and torch.backends.mkldnn.is_available()
        and hasattr(torch.ops.mkldnn, "_reorder_linear_weight")
        and hasattr(torch.ops.mkldnn, "_linear_pointwise")
        and sum(parameter.numel() for parameter in network.parameters()) < _MOST_PARAMETERS
    )
    for parameter in network.parameters():
        parameter.data = parameter.data.clone()  # lets go of the mapped file, which would count twice
    for name, module in list(network.named_modules()):
        if isinstance(module, nn.Linear | Conv1D):
            network.set_submodule(name, FrozenLinear(module, may_pack))
        elif isinstance(module, NewGELUActivation):
            network.set_submodule(name, SigmoidGELU())
