"""Heads that a pass does without."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import torch
from torch import Tensor

from heedful.core.model.catalog import ABLATIONS
from heedful.core.model.network import Model
from heedful.core.model.probe import Edit, Probe, keeping
from heedful.errors import InputError

LayerAndHead = tuple[int, int]

# Model-written, and mixed in topic and form.
REFERENCE_TEXT = (
    "The council met on Tuesday to discuss the new bridge, which will cost about 40 million. “We can't wait any "
    "longer,” she said. Heat the oil, add two onions, and stir until they are soft. Why do some birds fly south while "
    "others stay? Researchers have measured this for years, but their results still differ. I told my brother that I "
    "would call him when the train arrived. It was not a great film, although the music was lovely."
)


def parse_heads(text: str) -> tuple[LayerAndHead, ...]:
    """From `4.11,5.5`."""
    names = text.replace(",", " ").split()
    if bad := [name for name in names if not re.fullmatch(r"[0-9]{1,3}\.[0-9]{1,3}", name)]:
        raise InputError(f"Name a head as layer.head, such as 4.11, not {bad[0]!r}.")
    return tuple((int(layer), int(head)) for layer, head in (name.split(".") for name in names))


@dataclass(frozen=True)
class Ablation:
    """Each head's output is replaced before the output projection: by zeros, or by its mean on `REFERENCE_TEXT`."""

    heads: frozenset[LayerAndHead] = frozenset()
    method: str = "zero"

    @classmethod
    def checked(cls, model: Model, heads: Collection[LayerAndHead], method: str = "zero") -> "Ablation":
        if method not in ABLATIONS:
            raise InputError(f"Unknown ablation {method!r}. Choose {' or '.join(ABLATIONS)}.")
        is_pairs = isinstance(heads, Collection) and all(
            isinstance(pair, tuple | list) and len(pair) == 2 for pair in heads
        )
        if not is_pairs:
            raise InputError(f"ablate takes a list of (layer, head) pairs, such as [(4, 11)], not {heads!r}.")
        return cls(frozenset((model.layer_index(layer), model.head_index(head)) for layer, head in heads), method)

    def fill(self, model: Model, layer: int) -> Tensor | float:
        """What takes the place of an ablated head's output: [head, size]."""
        return 0 if self.method == "zero" else model.results.get("head means", lambda: _head_means(model))[layer]

    def edits(self, model: Model) -> list[Edit]:
        if not self.heads:
            return []
        is_ablated = torch.zeros(model.n_layers, model.n_heads, 1, dtype=torch.bool, device=model.device)
        for layer, head in self.heads:
            is_ablated[layer, head] = True
        fills = {layer: self.fill(model, layer) for layer, _ in self.heads}

        def ablate(layer: int, outputs: Tensor) -> Tensor:
            return torch.where(is_ablated[layer], fills[layer], outputs) if layer in fills else outputs

        return [Edit("heads", ablate)]


def _head_means(model: Model) -> dict[int, Tensor]:
    """Over all tokens but the first, which is a sink and unlike the rest."""
    outputs: dict[int, Tensor] = {}
    ids = model.tokenizer.opening + model.tokenizer.encode(REFERENCE_TEXT).ids
    model.run([ids[: model.context]], Probe(edits=[keeping("heads", outputs)]))
    return {layer: output[0, 1:].mean(0) for layer, output in outputs.items()}
