"""One short pass as a model loads, to learn how it is built. A model that Heedful would misread is refused."""

from typing import Any, NoReturn, Protocol

import torch
from torch import Tensor

from heedful.core.model import anatomy
from heedful.core.model.attention import Segment
from heedful.core.model.fused import UnknownAttentionError
from heedful.core.model.probe import Edit, Probe
from heedful.errors import UnsuitableModelError

_IDS = [[11, 12, 13, 14, 15]]
_UNSTATED_CONTEXT = 2048  # Bloom has no table of positions, and was trained on this many


class _Surveyed(Protocol):
    name: str
    network: Any
    n_layers: int
    is_fast: bool
    layers: list[anatomy.Layer]

    def use_attention(self, is_fast: bool) -> None: ...
    def forward(self, ids: Tensor, probe: Probe) -> Any: ...


def context_length(network: Any) -> int:
    config = network.config.get_text_config()
    stated = getattr(config, "max_position_embeddings", None) or getattr(config, "max_seq_len", None)
    table = getattr(getattr(network.base_model, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)  # RoBERTa counts its positions from after this
    return (stated or _UNSTATED_CONTEXT) - (0 if padding is None else padding + 1)


def survey(model: _Surveyed) -> bool:
    """Chooses the attention path and finds each layer's parts. Returns whether attention is causal."""
    if model.network.config.is_encoder_decoder:
        _refuse(model, "has an encoder and a decoder")
    if not model.layers:
        _refuse(model, "is not a stack of separate attention layers")
    if not isinstance(model.network.get_input_embeddings()(torch.tensor(_IDS, device=model.network.device)), Tensor):
        _refuse(model, "does not embed a token as one vector")
    _make_deterministic(model.network)
    model.use_attention(model.is_fast)
    try:
        probe = _first_pass(model)
    except UnknownAttentionError:
        model.use_attention(is_fast=False)
        probe = _first_pass(model)
    if missing := [layer for layer in range(model.n_layers) if layer not in probe.heads]:
        others = "a recurrent or linear layer, or one with a learned sink"
        _refuse(model, f"has no plain softmax attention over its tokens in layer {missing[0]}, but perhaps {others}")
    if not model.is_fast:
        _check_resuming(model, probe)
    first_query = Segment(slice(0, 1), slice(None))
    return not any(heads.select(0).sees(first_query)[0, 1:].any() for heads in probe.heads.values())


def _make_deterministic(network: Any) -> None:
    for config in (network.config, network.config.get_text_config()):
        config.use_cache = config.output_attentions = config.output_hidden_states = False
        config.return_dict = True
        if getattr(config, "pad_token_id", None) is None:
            config.pad_token_id = -1  # nothing is padded, but a classifier takes no batch without one


def _first_pass(model: _Surveyed) -> Probe:
    probe = Probe(range(model.n_layers), stop_at=model.n_layers)

    def run(edit: Edit) -> None:
        probe.edits = [edit]
        model.forward(torch.tensor(_IDS, device=model.network.device), probe)

    anatomy.find_parts(model.layers, run)
    return probe


def _check_resuming(model: _Surveyed, first: Probe) -> None:
    """No test covers this family, so see that its layers hand on nothing but the stream."""
    ids, last = torch.tensor(_IDS, device=model.network.device), model.n_layers - 1
    expected = model.network(input_ids=ids, attention_mask=torch.ones_like(ids))[0]
    for layer, stream in ((last, first.inputs[last]), (model.n_layers, first.stream)):
        try:
            found = model.forward(ids, Probe(start_at=layer, stream=stream))[0]
        except (TypeError, KeyError, AttributeError, ValueError, IndexError):
            found = None
        is_one_stream = stream is not None and stream.shape[:-1] == ids.shape
        if found is None or not is_one_stream or not torch.allclose(found, expected, atol=1e-4, equal_nan=True):
            _refuse(model, "passes more than one stream from layer to layer")


def _refuse(model: _Surveyed, reason: str) -> NoReturn:
    raise UnsuitableModelError(
        f"{model.name} ({model.network.config.model_type}) {reason}. Heedful reads causal and masked language models "
        "and classifiers that have softmax attention in every layer."
    )
