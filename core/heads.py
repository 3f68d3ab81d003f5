"""What each head does, and what breaks without it."""

import functools
import weakref
from dataclasses import replace
from typing import Any, cast

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from heedful.core.analysis import Analysis
from heedful.core.model.catalog import DEFAULT_MODEL
from heedful.core.model.loading import load_model
from heedful.core.model.network import Head, Model
from heedful.core.model.packing import BLOCK_ROWS
from heedful.core.model.trace import Trace
from heedful.core.provenance import Settings, record
from heedful.core.scores import TARGET_OPTIONS, only_options
from heedful.core.scores.divergence import diverge
from heedful.errors import InputError
from heedful.progress import track

_PERIOD, _SEQUENCES = 50, 4
_roles: weakref.WeakKeyDictionary[Model, Tensor] = weakref.WeakKeyDictionary()


def _by_head(values: Tensor, columns: list[str], settings: Settings) -> pd.DataFrame:
    """From [layer, head, column] to one row a head."""
    index = pd.MultiIndex.from_product(map(range, values.shape[:2]), names=["layer", "head"])
    table = pd.DataFrame(values.flatten(0, 1).cpu().numpy(), index, columns, dtype=float).reset_index()
    return record(table, settings)


def roles(model: str | Model = DEFAULT_MODEL) -> pd.DataFrame:
    """On random tokens said twice: attention to the previous token, the earlier copy, and the token after it."""
    model = load_model(model)
    if model not in _roles:
        draws = np.random.RandomState(0).randint(100, model.tokenizer.get_vocab_size() - 100, (_SEQUENCES, _PERIOD))
        _roles[model] = torch.stack([_roles_on(model, ids) for ids in track(draws.tolist(), "Measuring roles")]).mean(0)
    return _by_head(_roles[model], ["previous", "duplicate", "induction"], cast(Settings, model.settings))


def _roles_on(model: Model, ids: list[int]) -> Tensor:
    trace = Trace(model, (model.start_id, *ids, *ids), frozenset())
    maps = torch.stack([trace.attention(layer, head) for layer in trace.layers for head in range(model.n_heads)])
    queries = torch.arange(_PERIOD + 1, 2 * _PERIOD + 1)
    scores = [maps[:, queries, queries - back].mean(1) for back in (1, _PERIOD, _PERIOD - 1)]
    return torch.stack(scores, -1).view(model.n_layers, model.n_heads, -1)


def behaviour(analysis: Analysis) -> pd.DataFrame:
    """Means over the text's queries after the first. `kl` is from the first layer's head mean to the head."""
    trace = analysis.trace
    values = trace.results.get("behaviour", functools.partial(_behaviour, trace))
    return _by_head(values, ["sink", "entropy", "distance", "kl"], analysis.settings)


def _behaviour(trace: Trace) -> Tensor:
    position = torch.arange(len(trace.ids), device=trace.model.device)
    first = [trace.layers[0].log_mean(part) for part in trace.segments]
    layers = []
    for heads in track(list(trace.layers.values()), "Measuring heads"):
        rows = []
        for part, log_first in zip(trace.segments, first, strict=True):
            log_weights = heads.logits(part).log_softmax(-1)  # [head, query, key]
            weights = log_weights.exp()
            distance = position[part.queries, None] - position[part.keys]
            measures = [
                weights[..., 0],
                -(weights * log_weights).sum(-1),
                (weights * distance).sum(-1),
                diverge(log_first, log_weights),
            ]
            rows.append(torch.stack(measures, -1))
        layers.append(torch.cat(rows, 1)[:, 1:].mean(1))
    return torch.stack(layers)


def strongest(analysis: Analysis, measure: str) -> Head:
    """The head that is highest in a column of `roles` or `behaviour`."""
    table = roles(analysis.model)
    if measure not in table:
        table = behaviour(analysis).fillna(0)
    best = table.loc[table[measure].idxmax()]
    return int(best["layer"]), int(best["head"])


def effects(analysis: Analysis, **options: Any) -> pd.DataFrame:
    """Ablate each head in turn, on top of the analysis's own ablation.

    `effect` is the KL from the next-token distribution to the one without the head. `log_prob_change` is for the
    first token of the `continuation`, less that of the `contrast` if there is one. `position` is as for `scores`.
    """
    chosen = only_options(("position", *TARGET_OPTIONS), options, "The ablation of each head")
    context, target = analysis.context(chosen.position), analysis.target(chosen)
    token, rival = target.continuation[0], target.contrast[0] if target.contrast else None
    if token == rival:
        raise InputError("The continuation and the contrast begin with the same token. Choose two that differ there.")
    values = context.results.get(("effects", token, rival), lambda: _effects(context, token, rival))
    label = analysis.target_label(replace(chosen, continuation=target.continuation[:1], contrast=target.contrast[:1]))
    settings = analysis.prediction_settings(chosen.position) | {"target": label}
    return _by_head(values, ["effect", "log_prob_change"], settings)


def _effects(context: Trace, token: int, rival: int | None) -> Tensor:
    model, before = context.model, context.next_log_probs
    standing = model.head_mask(()) if context.head_mask is None else context.head_mask
    batches = torch.arange(model.n_heads).split(max(BLOCK_ROWS // len(context.ids), 1))
    rows = []
    for layer in track(range(model.n_layers), "Ablating each head", range(model.n_layers, 0, -1)):
        for heads in track(batches, "Ablating each head"):
            masks = standing.repeat(len(heads), 1, 1)
            masks[range(len(heads)), layer, heads] = 0
            after = model.log_probs(context.resume(layer, masks)[:, -1])  # earlier layers are unchanged
            changes = after - before
            change = changes[:, token] if rival is None else changes[:, token] - changes[:, rival]
            rows.append(torch.stack([diverge(before, after), change], -1))
    return torch.cat(rows).view(model.n_layers, model.n_heads, -1)
