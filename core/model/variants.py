"""Many edited versions of one pass, each from the same layer on."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from heedful.core.model.packing import BLOCK_ROWS, pack, segments
from heedful.core.model.probe import Edit, Probe
from heedful.core.model.trace import Trace

# From each row's variant and position, both [batch, row]. A row that all variants share has the variant -1.
MakeEdit = Callable[[Tensor, Tensor], Edit]


def run_variants(trace: Trace, layer: int, firsts: Sequence[int], make_edit: MakeEdit, rows: Sequence[int]) -> Tensor:
    """What `Model.run` gives at `rows` in each variant: [variant, row, width or class].

    `firsts` is the first position that each variant changes. A causal model computes the earlier ones only once.
    """
    if trace.model.can_pack and any(firsts):
        return _as_trees(trace, layer, firsts, make_edit, rows)
    device, n_rows, outputs = trace.model.device, len(trace.ids), []
    for variants in torch.arange(len(firsts), device=device).split(max(BLOCK_ROWS // n_rows, 1)):
        variant, position = torch.meshgrid(variants, torch.arange(n_rows, device=device), indexing="ij")
        outputs.append(trace.resume(layer, [make_edit(variant, position)], len(variants))[:, list(rows)])
    return torch.cat(outputs)


def _as_trees(trace: Trace, layer: int, firsts: Sequence[int], make_edit: MakeEdit, rows: Sequence[int]) -> Tensor:
    model, found = trace.model, dict[int, Tensor]()
    ids = torch.tensor(trace.ids, device=model.device)
    # Packed by variant and not by token, since variants have the same tokens.
    for tree in pack([[-1] * first + [index] * (len(ids) - first) for index, first in enumerate(firsts)]):
        variant, position = (torch.tensor([values], device=model.device) for values in (tree.ids, tree.positions))
        probe = Probe(
            edits=[*trace.edits, make_edit(variant, position)],
            start_at=layer,
            stream=trace.inputs[layer][0, position],
            tree=segments(tree.ends, model.device),
            positions=position[0],
        )
        outputs = model.run(ids[position], probe)[0]
        found |= {index: outputs[[path[row] for row in rows]] for index, path in tree.paths.items()}
    return torch.stack([found[index] for index in range(len(firsts))])
