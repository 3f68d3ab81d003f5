"""The fast path: an attention function for `transformers` that never builds a whole map."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.masking_utils import bidirectional_mask_function, causal_mask_function

from heedful.core.model.attention import ProductHeads, Segment, Visibility, segments_of
from heedful.core.model.probe import Probe, active_probe

IMPLEMENTATION = "heedful"

# Eager attention ignores these: the mask holds the window and causality, and the rest is for other kernels.
_IGNORED = {"dropout", "sliding_window", "is_causal", "deterministic", "position_ids", "use_cache", "logits_to_keep"}


class UnknownAttentionError(Exception):
    """The model asks for something that only its own attention can do."""


def _visibility(
    *, q_length: int, kv_length: int, q_offset: int, kv_offset: int, mask_function: Callable, device: Any, **more: Any
) -> Visibility:
    """In place of a mask of every pair. Heedful never pads, so there is no padding to add to the rule."""
    if more.get("use_vmap"):
        raise UnknownAttentionError("a mask of its own")
    probe = active_probe()
    if probe and probe.positions is not None:
        return Visibility(mask_function, probe.positions, probe.positions)
    queries = torch.arange(q_length, device=device) + q_offset
    return Visibility(mask_function, queries, torch.arange(kv_length, device=device) + kv_offset)


def _attend(
    _module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Visibility,
    scaling: float,
    softcap: float | None = None,
    **more: Any,
) -> tuple[Tensor, None]:
    unknown = [name for name in more.keys() - _IGNORED if more[name] is not None and more[name] is not False]
    if unknown or not isinstance(attention_mask, Visibility):
        raise UnknownAttentionError(", ".join(unknown))
    if (groups := query.shape[1] // key.shape[1]) > 1:
        key, value = key.repeat_interleave(groups, 1), value.repeat_interleave(groups, 1)
    probe = active_probe() or Probe()
    heads = ProductHeads(value.float(), query.float(), key.float(), attention_mask, scaling, softcap)
    probe.reached(heads)
    return probe.at("heads", _outputs(heads, probe.tree).to(value.dtype)), None


def _outputs(heads: ProductHeads, tree: list[Segment] | None) -> Tensor:
    """[batch, row, head, size]"""
    rule, n_rows = heads.visibility.rule, heads.query.shape[2]
    is_plain = rule in (causal_mask_function, bidirectional_mask_function) and heads.soft_cap is None
    if is_plain and tree is None and n_rows == heads.key.shape[2]:
        whole = scaled_dot_product_attention(
            heads.query, heads.key, heads.value, is_causal=rule is causal_mask_function, scale=heads.scale
        )
        return whole.transpose(1, 2)
    parts = tree or [Segment(part.queries, slice(None)) for part in segments_of(n_rows, is_causal=False)]
    return torch.cat([_segment_outputs(heads, part).transpose(1, 2) for part in parts], 1)


def _segment_outputs(heads: ProductHeads, part: Segment) -> Tensor:
    value = heads.value[:, :, part.keys]
    if heads.soft_cap is not None:
        return heads.weights(part) @ value
    query, key = heads.query[:, :, part.queries], heads.key[:, :, part.keys]
    return scaled_dot_product_attention(query, key, value, heads.visibility.mask(part), scale=heads.scale)


AttentionInterface.register(IMPLEMENTATION, _attend)
AttentionMaskInterface.register(IMPLEMENTATION, _visibility)
