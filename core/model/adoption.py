"""Use a model that the caller already holds, and leave it as it was."""

import copy
from typing import Any

from torch import nn
from transformers import PreTrainedModel

from heedful.errors import InputError, UnsuitableModelError


def private_copy(model: object) -> Any:
    """New modules and settings around the same weights, so it takes no more memory and may be changed freely."""
    network = _unwrapped(model)
    if not isinstance(network, PreTrainedModel):
        raise InputError(
            f"The model must be a name, a folder or a `transformers` model, not {type(model).__name__}. "
            "From a pipeline, pass its .model and .tokenizer."
        )
    shared = {
        id(weights): nn.Parameter(weights.data, requires_grad=False) if type(weights) is nn.Parameter else weights
        for weights in network.parameters()
    }
    return copy.deepcopy(network, shared)


def _unwrapped(model: Any) -> Any:
    model = getattr(model, "_orig_mod", model)  # torch.compile
    if isinstance(model, PreTrainedModel) or not hasattr(model, "get_base_model"):
        return model
    adapter = model.active_peft_config
    if adapter.is_prompt_learning or getattr(adapter, "alora_invocation_tokens", None):
        raise UnsuitableModelError(
            f"This {adapter.peft_type.value} adapter adds tokens or depends on them, which Heedful would not show. "
            "Adapters that change weights, such as LoRA, work."
        )
    return model.get_base_model()  # which holds the adapters' layers
