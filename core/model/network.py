"""A stock `transformers` model, run a block at a time so that a pass can stop early or resume."""

import functools
import hashlib
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor

from heedful.core.model.catalog import public_name
from heedful.core.model.layers import accelerate
from heedful.core.model.memo import Memo
from heedful.core.model.packing import Block, segments
from heedful.core.model.probe import Probe, StopAtKeys
from heedful.errors import InputError
from heedful.limits import MAX_TOKENS
from heedful.progress import track

Head = tuple[int, int]  # layer, head

_TRACE_CACHE_BYTES = 500_000_000


def parse_heads(text: str) -> tuple[Head, ...]:
    """From `4.11,5.5`."""
    names = text.replace(",", " ").split()
    if bad := [name for name in names if not re.fullmatch(r"[0-9]{1,3}\.[0-9]{1,3}", name)]:
        raise InputError(f"Name a head as layer.head, such as 4.11, not {bad[0]!r}.")
    return tuple((int(layer), int(head)) for layer, head in (name.split(".") for name in names))


class Layout(NamedTuple):
    """Where an architecture keeps its parts."""

    blocks: str
    final_norm: str
    output_projection: str


LAYOUTS = {
    "gpt2": Layout("h", "ln_f", "attn.c_proj"),
    "gpt_neox": Layout("layers", "final_layer_norm", "attention.dense"),
    "llama": Layout("layers", "norm", "self_attn.o_proj"),
}


@dataclass(frozen=True)
class Stream:
    """The residual stream on its way into a layer, with the other arguments that blocks take."""

    hidden: Tensor  # [batch, row, width]
    layer: int
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


class _Embedded(Exception):  # control flow, not an error
    pass


def _hand_over(_block: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    if "probe" not in kwargs:
        raise _Embedded(Stream(args[0], 0, args[1:], kwargs))


class Model:
    """Shared by all threads, so no request changes how it runs. `traces` caches passes by all of their inputs."""

    def __init__(self, source: str, folder: Path, network: Any, tokenizer: Tokenizer, start_id: int) -> None:
        config, self._layout = network.config, LAYOUTS[network.config.model_type]
        self.source, self.folder, self.name = source, folder, public_name(source)
        self.tokenizer, self.start_id = tokenizer, start_id
        self.architecture: str = config.model_type
        self.n_layers: int = config.num_hidden_layers
        self.n_heads: int = config.num_attention_heads
        self.width: int = config.hidden_size
        self.context: int = min(config.max_position_embeddings, MAX_TOKENS)
        self.device: torch.device = network.device
        self.n_bytes: int = network.get_memory_footprint()
        self.base = network.base_model
        self.blocks = self.base.get_submodule(self._layout.blocks)
        self.traces = Memo(_TRACE_CACHE_BYTES, size=lambda trace: trace.n_bytes)
        accelerate(network.eval().requires_grad_(False), self.device)
        self.output_head = network.get_output_embeddings()
        self.blocks[0].register_forward_pre_hook(_hand_over, with_kwargs=True)

    @functools.cached_property
    def revision(self) -> str:
        """The Hub commit, or a hash of a local folder's weights."""
        if not Path(self.source).is_dir():
            return self.folder.name
        digest = hashlib.sha256()
        for path in sorted([*self.folder.glob("*.safetensors"), *self.folder.glob("pytorch_model*.bin")]):
            with path.open("rb") as weights:
                digest.update(hashlib.file_digest(weights, "sha256").digest())
        return digest.hexdigest()[:40]

    @property
    def settings(self) -> dict[str, Any]:
        return {"model": self.name, "revision": self.revision}

    def embed(self, ids: Any) -> Tensor:
        return self.base.get_input_embeddings()(torch.as_tensor(ids, device=self.device))

    def enter(self, embeddings: Tensor, positions: Tensor | None = None) -> Stream:
        """Let the stock model add positions in its own way, and take over at its first block."""
        try:
            self.base(inputs_embeds=embeddings, position_ids=positions, use_cache=False)
        except _Embedded as embedded:
            return embedded.args[0]
        raise RuntimeError("The model did not call its first block.")

    def run(self, stream: Stream, probe: Probe) -> Tensor:
        """The final hidden states; or, if the probe stops at a layer's keys, the input to that layer."""
        hidden = stream.hidden
        with suppress(StopAtKeys):
            for layer in track(range(stream.layer, self.n_layers), "Running the model"):
                if layer in probe.record:
                    probe.inputs[layer] = hidden
                hidden = self.blocks[layer](hidden, *stream.args, **stream.kwargs, probe=probe)
            hidden = self.base.get_submodule(self._layout.final_norm)(hidden)
        return hidden

    def run_block(self, block: Block, probe: Probe) -> Tensor:
        """Run a packed tree: [row, width]."""
        if len(block.paths) > 1:
            probe = replace(probe, segments=probe.segments or segments(block.ends, self.device))
        positions = torch.tensor([block.positions], device=self.device)
        return self.run(self.enter(self.embed([block.ids]), positions), probe)[0]

    def log_probs(self, hidden: Tensor) -> Tensor:
        return self.output_head(hidden).log_softmax(-1)

    def output_projection(self, layer: int) -> Tensor:
        """Each head's `W_O`, with its share of the bias as one more row: [head, size + 1, width]."""
        linear = self.blocks[layer].get_submodule(self._layout.output_projection)
        bias = (linear.bias / self.n_heads).expand(self.n_heads, 1, -1)
        return torch.cat([linear.weight.T.reshape(self.n_heads, -1, self.width), bias], 1)

    @functools.cached_property
    def output_grams(self) -> list[Tensor]:
        return [projection @ projection.mT for projection in map(self.output_projection, range(self.n_layers))]

    def head_mask(self, ablated: Collection[Head]) -> Tensor:
        mask = torch.ones(1, self.n_layers, self.n_heads, device=self.device)
        for layer, head in ablated:
            mask[0, self.layer_index(layer), self.head_index(head)] = 0
        return mask

    def layer_index(self, layer: int) -> int:
        """A checked layer number; negative ones count from the end."""
        if not -self.n_layers <= layer < self.n_layers:
            raise InputError(f"{self.name} has layers 0 to {self.n_layers - 1}, not {layer}.")
        return layer % self.n_layers

    def head_index(self, head: int) -> int:
        if not 0 <= head < self.n_heads:
            raise InputError(f"{self.name} has heads 0 to {self.n_heads - 1}, not {head}.")
        return head

    def check_fits(self, n_tokens: int, bos: bool) -> None:
        if n_tokens + bos > self.context:
            start = " plus the start token" if bos else ""
            raise InputError(
                f"The text has {n_tokens:,} tokens{start}, and {self.name} reads at most {self.context:,}. "
                "Shorten or split it."
            )
