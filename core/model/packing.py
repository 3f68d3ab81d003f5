"""Many sequences as one prefix tree: no padding, and a shared beginning is computed once."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

MASKED = -1e30  # finite, so that differences of masked log-weights are never nan
BLOCK_ROWS = 1024  # enough for matrix products to run at full rate
_SEGMENT_ROWS = 64  # attention costs the square of this


@dataclass(frozen=True)
class Segment:
    """Some consecutive queries, and the only keys that any of them may see."""

    queries: slice
    keys: slice | Tensor
    mask: Tensor  # [queries, keys]: 0 or MASKED


@dataclass
class Block:
    """A tree in depth-first order: row `j` is an ancestor of rows `j` to `ends[j] - 1`."""

    ids: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    paths: dict[int, list[int]] = field(default_factory=dict)  # index of a sequence: its rows


def pack(sequences: Sequence[Sequence[int]], rows: int = BLOCK_ROWS) -> list[Block]:
    blocks: list[Block] = []
    path: list[int] = []
    for index in sorted(range(len(sequences)), key=lambda index: tuple(sequences[index])):
        sequence, shared = sequences[index], 0
        while shared < min(len(path), len(sequence)) and blocks[-1].ids[path[shared]] == sequence[shared]:
            shared += 1
        # A new block repeats the shared beginning, so a long one earns its block more room.
        if not blocks or len(blocks[-1].ids) + len(sequence) - shared > max(rows, 8 * shared):
            blocks.append(Block())
            shared = 0
        block = blocks[-1]
        path = path[:shared] + list(range(len(block.ids), len(block.ids) + len(sequence) - shared))
        block.ids += sequence[shared:]
        block.positions += range(shared, len(sequence))
        block.ends += [0] * (len(sequence) - shared)
        for row in path:
            block.ends[row] = len(block.ids)
        block.paths[index] = path
    return blocks


def segments(ends: Sequence[int], device: torch.device) -> list[Segment]:
    """Cut a tree into segments. An earlier row matters only if it is an ancestor of a segment's first."""
    end_of = torch.tensor(ends, device=device)
    rows = torch.arange(len(ends), device=device)
    parts = []
    for start in range(0, len(ends), _SEGMENT_ROWS):
        stop = min(start + _SEGMENT_ROWS, len(ends))
        keys = rows[:stop][end_of[:stop] > start]
        queries = rows[start:stop, None]
        mask = torch.where((keys <= queries) & (queries < end_of[keys]), 0.0, MASKED)
        parts.append(Segment(slice(start, stop), slice(stop) if len(keys) == stop else keys, mask))
    return parts
