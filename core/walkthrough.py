"""One head's arithmetic for one query, with the real numbers."""

from dataclasses import dataclass

import pandas as pd
import torch
from torch import Tensor

from heedful.core.analysis import Analysis
from heedful.core.provenance import record
from heedful.errors import InputError


@dataclass(frozen=True)
class Walkthrough:
    embeddings: pd.DataFrame  # the query token's, by dimension of the residual stream
    vectors: pd.DataFrame  # its query, then each token's key, by dimension of the head
    products: pd.DataFrame  # query times key, for each token and dimension
    scores: pd.DataFrame  # for each token: dot_product, scaled, masked, weight
    values: pd.DataFrame  # weight times value for each token, then their sum


def walk_through(analysis: Analysis, layer: int, head: int, query: int) -> Walkthrough:
    """`query` is a position in the text, whose first token is 0 with or without the start token."""
    trace, labels = analysis.trace, analysis.labels()
    if query not in analysis.positions():
        raise InputError(f"The text has positions 0 to {len(analysis.ids) - 1}, not {query}.")
    settings = analysis.settings | {"layer": analysis.model.layer_index(layer), "head": head, "query": query}
    row = query - analysis.first_position
    heads = trace.heads(layer, head)
    own, keys, values = heads.query[0, row], heads.key[0], heads.value[0]

    def table(rows: Tensor, index: list[str], columns: list[str] | None = None) -> pd.DataFrame:
        return record(pd.DataFrame(rows.cpu().numpy(), index, columns), settings)

    token, entering = analysis.model.embed(trace.ids[row]), trace.inputs[0][0, row]
    if analysis.model.architecture == "gpt2":
        embeddings = table(torch.stack([token, entering - token, entering]), ["token", "position", "sum"])
    else:  # these rotate queries and keys in place of adding a position
        embeddings = table(token[None], ["token"])
    dot = keys @ own
    masked = (dot * heads.scale).masked_fill(torch.arange(len(dot), device=dot.device) > row, -torch.inf)
    weighted = masked.softmax(-1)[:, None] * values
    scores = torch.stack([dot, dot * heads.scale, masked, masked.softmax(-1)], -1)
    return Walkthrough(
        embeddings,
        table(torch.cat([own[None], keys]), [f"query: {labels[row]}", *labels]),
        table(own * keys, labels),
        table(scores, labels, ["dot_product", "scaled", "masked", "weight"]),
        table(torch.cat([weighted[: row + 1], weighted.sum(0, keepdim=True)]), [*labels[: row + 1], "Σ output"]),
    )
