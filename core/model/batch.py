"""Predictions for many sequences at once."""

import math
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from heedful.core.model.network import Model
from heedful.core.model.packing import pack
from heedful.core.model.probe import Probe
from heedful.progress import track

_ROWS_AT_ONCE = 160  # each takes a whole vocabulary of floats


def log_prob_chunks(model: Model, hidden: Tensor) -> Iterator[tuple[slice, Tensor]]:
    for start in range(0, len(hidden), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        yield rows, model.log_probs(hidden[rows])


def log_probs_of(model: Model, hidden: Tensor, ids: Sequence[int]) -> Tensor:
    """The log-probability that each hidden state gives its token."""
    wanted = torch.tensor(ids, dtype=torch.long, device=model.device)[:, None]
    parts = [log_probs.gather(1, wanted[rows])[:, 0] for rows, log_probs in log_prob_chunks(model, hidden)]
    return torch.cat(parts) if parts else hidden.new_zeros(0)


def last_hidden(
    model: Model, sequences: Sequence[Sequence[int]], label: str, last: int = 1, head_mask: Tensor | None = None
) -> list[Tensor]:
    """The final hidden states of the last tokens of each sequence."""
    found: dict[int, Tensor] = {}
    for block in track(pack(sequences), label):
        hidden = model.run_block(block, Probe(head_mask=head_mask))
        found |= {index: hidden[path[-last:]] for index, path in block.paths.items()}
    return [found[index] for index in range(len(sequences))]


def perplexity(model: Model, sequences: Sequence[Sequence[int]]) -> float:
    """Over all tokens of all sequences but the first of each."""
    total, count = 0.0, 0
    for block in track(pack(sequences), "Measuring perplexity"):
        rows = [row for path in block.paths.values() for row in path[:-1]]
        following = [token for index in block.paths for token in sequences[index][1:]]
        total += float(log_probs_of(model, model.run_block(block, Probe())[rows], following).sum())
        count += len(rows)
    return math.exp(-total / count)
