"""Per-word predictors of reading time (Oh and Schuler 2022)."""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate
from typing import cast

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from heedful.columns import make_way
from heedful.core.analysis import Analysis
from heedful.core.model.batch import log_prob_chunks
from heedful.core.model.catalog import DEFAULT_MODEL
from heedful.core.model.loading import load_model
from heedful.core.model.network import Model
from heedful.core.model.packing import pack
from heedful.core.model.probe import Heads, Probe
from heedful.core.model.tokens import tokenize
from heedful.core.provenance import Settings, record, settings_of
from heedful.core.reading.formulations import NAMES, Formulations, causal_segment, suffixes
from heedful.core.scores.divergence import paper_kl
from heedful.errors import InputError
from heedful.layout import ADDED_COLUMNS, KEYS, Stimuli, is_unspaced, once_each, with_spaces
from heedful.progress import track

MEASURES = ("nae", "dnae", "md", "emd")
ATTENTION_COLUMNS = [f"{measure}_{suffix}" for measure in MEASURES for suffix in NAMES]
COLUMNS = ["n_tokens", "surprisal", "surprisal_corrected", *ATTENTION_COLUMNS, "kl"]
_WINDOW, _QUERIES_AT_ONCE = 1024, 64


@dataclass(frozen=True)
class _Window:
    text: int
    start: int  # of its tokens in the text
    ids: list[int]  # with the start token
    first_new: int  # earlier rows were covered by the window before


def _windows(text: int, ids: list[int], model: Model) -> list[_Window]:
    size = min(model.context, _WINDOW) - 1
    stride = (size + 1) // 2
    starts = [0, *range(stride, len(ids) - size + stride, stride)]
    return [_Window(text, s, [model.start_id, *ids[s : s + size]], size - stride + 1 if s else 1) for s in starts]


def predictors(stimuli: Stimuli | pd.DataFrame, model: str | Model = DEFAULT_MODEL) -> pd.DataFrame:
    """Add the predictors to stimuli, or to a table with `text_id`, `word_position` and `word`.

    Rows keep their order, and may repeat a word, as per-reader data does.
    """
    return beside(stimuli, word_predictors(stimuli, model))


def word_predictors(stimuli: Stimuli | pd.DataFrame, model: str | Model) -> pd.DataFrame:
    """One row a word, by `text_id` and `word_position`. They depend on the texts alone."""
    model, table = load_model(model), stimuli.words if isinstance(stimuli, Stimuli) else stimuli
    if absent := [name for name in ADDED_COLUMNS if name not in table]:
        raise InputError(f"The table has no column {absent[0]!r}. Pass it through `read_stimuli` first.")
    words = once_each(table[list(ADDED_COLUMNS)])
    texts = [[word.strip() for word in listed] for listed in words.groupby("text_id")["word"].agg(list)]
    values = _word_values(model, texts).set_axis(pd.MultiIndex.from_frame(words[KEYS]))
    return record(values, cast(Settings, model.settings), bos=True)


def beside(stimuli: Stimuli | pd.DataFrame, values: pd.DataFrame) -> pd.DataFrame:
    """Every row of the stimuli, with its word's `values` from `word_predictors`."""
    table, settings = stimuli, settings_of(values)
    if isinstance(stimuli, Stimuli):
        table, settings["layout"] = stimuli.words, stimuli.setting()
    return record(make_way(table, COLUMNS).join(values, on=KEYS), settings)


def _word_values(model: Model, texts: list[list[str]]) -> pd.DataFrame:
    """A token belongs to the word that it begins in. A word with no token of its own has no values."""
    ids, owners, n_words = [], [], 0
    for pieces in map(with_spaces, texts):
        tokens = tokenize(model.tokenizer, "".join(pieces))
        starts = [0, *accumulate(map(len, pieces[:-1]))]
        ids.append(tokens.ids)
        owners += [n_words + word for word in tokens.segment_of_token(starts)]
        n_words += len(pieces)
    by_word = _token_values(model, ids).groupby(np.array(owners))
    values = by_word.sum().assign(n_tokens=by_word.size(), kl=by_word["kl"].mean())
    # The correction moves the cost of a space from one word to another, so it needs spaces.
    is_spaced = np.repeat([not is_unspaced(text) for text in texts], [len(text) for text in texts])[values.index]
    correction = by_word["end"].last() - by_word["beginning"].first()
    values["surprisal_corrected"] = values["surprisal"] + correction.where(is_spaced, 0)
    return values.filter(COLUMNS).reindex(range(n_words))


def missing_note(model: Model) -> str:
    if len(suffixes(model)) == len(NAMES):
        return ""
    return f"{model.name} has no layer norm of the kind that ATTNRL-N describes, so the rln columns are left out."


def formulation_maps(analysis: Analysis) -> dict[str, pd.DataFrame]:
    """The head mean of each formulation that applies: [query, key]."""
    trace, formulations, last = analysis.trace, Formulations(analysis.model), analysis.model.n_layers - 1
    maps: dict[str, Tensor] = defaultdict(lambda: torch.zeros(len(trace.ids), len(trace.ids)))
    for part in trace.segments:
        for suffix, rows in formulations.rows(trace.layers[last], trace.inputs[last][0], part).items():
            maps[NAMES[suffix]][part.queries, part.keys] = rows.mean(0).cpu()
    tables = {name: pd.DataFrame(rows.numpy(), analysis.labels(), analysis.labels()) for name, rows in maps.items()}
    for table in tables.values():
        table.attrs = analysis.settings | {"layer": last, "head": "mean"}
    return tables


def _token_values(model: Model, texts: list[list[int]]) -> pd.DataFrame:
    windows = [window for index, ids in enumerate(texts) for window in _windows(index, ids, model)]
    formulations, spaced, last = Formulations(model), _begins_with_space(model), model.n_layers - 1
    found: dict[int, dict[str, Tensor]] = {}
    for block in track(pack([window.ids for window in windows]), "Computing predictors"):
        probe = Probe({0, last})
        hidden = model.run_block(block, probe)
        own = {index: (windows[index], path) for index, path in block.paths.items()}
        for (index, (window, path)), bits in zip(
            own.items(), _surprisals(model, hidden, [*own.values()], spaced), strict=True
        ):
            first, final = probe.layers[0].rows(path), probe.layers[last].rows(path)
            found[index] = bits | _attention_values(
                formulations, first, final, probe.inputs[last][0, path], window.first_new
            )
    columns = {
        name: torch.cat([found[index][name] for index in range(len(windows))]).cpu().numpy() for name in found[0]
    }
    return pd.DataFrame(columns, dtype=float)


def _begins_with_space(model: Model) -> Tensor:
    spaced = torch.zeros(len(model.output_head.weight), device=model.device)
    spaced[[index for token, index in model.tokenizer.get_vocab().items() if token[0] in "Ġ▁"]] = 1
    return spaced


def _surprisals(
    model: Model, hidden: Tensor, windows: list[tuple[_Window, list[int]]], spaced: Tensor
) -> list[dict[str, Tensor]]:
    """In bits: each token, and a word boundary before and after it (Pimentel and Meister 2024)."""
    rows = [path[window.first_new - 1 :] for window, path in windows]
    following = [token for window, _ in windows for token in (*window.ids[window.first_new :], model.start_id)]
    wanted = torch.tensor(following, device=model.device)[:, None]
    parts = []
    for chunk, log_probs in log_prob_chunks(model, hidden[[row for own in rows for row in own]]):
        token, probabilities = log_probs.gather(1, wanted[chunk])[:, 0], log_probs.exp_()
        parts.append(torch.stack([token, probabilities @ spaced, probabilities[:, model.start_id]]))
    results = []
    for (window, _), (token, space, stop) in zip(windows, torch.cat(parts, 1).split([*map(len, rows)], 1), strict=True):
        boundary = -(space + stop).log2()
        beginning = boundary[:-1].clone()
        if window.start == 0:  # a text's first word has no space before it
            beginning[0] = -(1 - space[0]).log2()
        results.append({"surprisal": -token[:-1] / math.log(2), "beginning": beginning, "end": boundary[1:]})
    return results


def _attention_values(
    formulations: Formulations, first: Heads, last: Heads, inputs: Tensor, first_new: int
) -> dict[str, Tensor]:
    values = defaultdict(list)
    for start in range(first_new, len(inputs), _QUERIES_AT_ONCE):
        segment = causal_segment(start - 1, min(start + _QUERIES_AT_ONCE, len(inputs)), inputs.device)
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
