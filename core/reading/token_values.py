"""The reading-time predictors of each token, in windows that no later token reaches into."""

import math
from collections import defaultdict
from dataclasses import dataclass

import pandas as pd
import torch
from torch import Tensor

from heedful.core.model.attention import SEGMENT_ROWS, Heads, Segment
from heedful.core.model.batch import logit_chunks, passes
from heedful.core.model.network import Model
from heedful.core.model.probe import Probe
from heedful.core.reading.formulations import Formulations
from heedful.core.scores.divergence import paper_kl

_WINDOW = 1024


@dataclass(frozen=True)
class _Window:
    ids: list[int]  # after the start token
    first_new: int  # earlier rows are the start token, or were covered by the window before
    begins_text: bool


def _windows(ids: list[int], model: Model) -> list[_Window]:
    opening = model.tokenizer.opening
    size = min(model.context, _WINDOW) - len(opening)
    stride = (size + 1) // 2
    windows = [_Window([*opening, *ids[:size]], max(len(opening), 1), begins_text=True)]
    for start in range(stride, len(ids) - size + stride, stride):
        windows.append(_Window([*opening, *ids[start : start + size]], len(opening) + size - stride, False))
    return windows


def token_values(model: Model, texts: list[list[int]]) -> pd.DataFrame:
    """One row for each token of each text. If the model has no start token, a text's first has no values."""
    windows = [window for ids in texts for window in _windows(ids, model)]
    formulations, last = Formulations(model), model.n_layers - 1
    found: dict[int, dict[str, Tensor]] = {}
    for done in passes(model, [window.ids for window in windows], "Computing predictors", Probe({0, last})):
        outputs = [done.own(index, done.outputs)[windows[index].first_new - 1 :] for index in done.places]
        surprisals = _surprisals(model, [windows[index] for index in done.places], outputs)
        for index, bits in zip(done.places, surprisals, strict=True):
            heads, inputs = (done.heads(index, 0), done.heads(index, last)), done.own(index, done.probe.inputs[last])
            found[index] = bits | _attention_values(formulations, *heads, inputs, windows[index].first_new)
    columns, missing = defaultdict(list), torch.tensor([math.nan])
    names = dict.fromkeys(name for values in found.values() for name in values)
    for index, window in enumerate(windows):
        for name in names:
            if window.begins_text and not model.tokenizer.opening:
                columns[name].append(missing)
            columns[name].append(found[index].get(name, missing[:0]).cpu())
    return pd.DataFrame({name: torch.cat(parts).numpy() for name, parts in columns.items()}, dtype=float)


def _surprisals(model: Model, windows: list[_Window], outputs: list[Tensor]) -> list[dict[str, Tensor]]:
    """In bits: each token, and a word boundary before and after it (Pimentel and Meister 2024)."""
    spaced, ending = torch.zeros(2, model.tokenizer.n_ids, device=model.device)
    spaced[model.tokenizer.word_starts] = 1
    if model.tokenizer.end_id is not None:
        ending[model.tokenizer.end_id] = 1
    following = [token for window in windows for token in (*window.ids[window.first_new :], 0)]  # none follows the last
    wanted, parts = torch.tensor(following, device=model.device)[:, None], []
    for chunk, logits in logit_chunks(model, torch.cat(outputs)):
        log_probs = logits.log_softmax(-1)
        token, probabilities = log_probs.gather(1, wanted[chunk])[:, 0], log_probs.exp_()
        parts.append(torch.cat([token[None], torch.stack([spaced, ending]) @ probabilities.T]))
    results = []
    for window, (token, space, stop) in zip(windows, torch.cat(parts, 1).split([*map(len, outputs)], 1), strict=True):
        boundary = -(space + stop).log2()
        beginning = boundary[:-1].clone()
        # SentencePiece puts a space before a text's first word, and GPT-2's tokenizer does not.
        if window.begins_text and model.tokenizer.opening and not spaced[window.ids[window.first_new]]:
            beginning[0] = -(1 - space[0]).log2()
        results.append({"surprisal": -token[:-1] / math.log(2), "beginning": beginning, "end": boundary[1:]})
    return results


def _attention_values(
    formulations: Formulations, first: Heads, last: Heads, inputs: Tensor, first_new: int
) -> dict[str, Tensor]:
    values = defaultdict(list)
    for start in range(first_new, len(inputs), SEGMENT_ROWS):
        stop = min(start + SEGMENT_ROWS, len(inputs))
        segment = Segment(slice(start - 1, stop), slice(stop))  # with the row before, to take differences from
        values["kl"].append(paper_kl(first, last, [segment])[1:])
        for suffix, rows in formulations.rows(last, inputs, segment).items():
            for measure, by_head in _measures(rows, start - 1).items():
                values[f"{measure}_{suffix}"].append(by_head.sum(0))
    return {name: torch.cat(parts) for name, parts in values.items()}


def _measures(rows: Tensor, start: int) -> dict[str, Tensor]:
    """From [head, query, key] for queries from `start` on, to [head, query] for all but the first."""
    position = torch.arange(start, start + rows.shape[1], device=rows.device)
    change = rows[:, 1:] - rows[:, :-1]
    earlier = rows.tril(start - 1)
    earlier /= earlier.sum(-1, keepdim=True).clamp(min=1e-30)
    entropy = -(earlier * earlier.clamp(min=1e-30).log_()).sum(-1)
    nae = torch.where(position > 1, entropy / position.log(), 0)
    return {
        "nae": nae[:, 1:],
        "dnae": nae.diff().abs(),
        "emd": change.cumsum(-1).abs_().sum(-1) / position[1:],
        "md": change.abs_().sum(-1),
    }
