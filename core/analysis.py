"""One text under one model. Results are computed when asked for, and cached with the model."""

import inspect
import math
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from heedful.core.map_tables import cells_of_every_head, strongest_links, window
from heedful.core.model.catalog import DEFAULT_MODEL
from heedful.core.model.loading import load_model
from heedful.core.model.network import Head, Model
from heedful.core.model.tokens import START_LABEL, label, tokenize
from heedful.core.model.trace import Trace, trace
from heedful.core.provenance import Settings, record
from heedful.core.scores import checked_options, find_score
from heedful.core.scores.gradients import change_from_blank
from heedful.core.scores.options import Options
from heedful.core.scores.target import Target
from heedful.errors import InputError
from heedful.limits import MAX_TEXT_CHARACTERS
from heedful.progress import track

if TYPE_CHECKING:
    from heedful.core.figures.chart import Chart

_GRID_CELLS = 160_000  # in the maps of all heads together


def analyze(
    text: str, model: str | Model = DEFAULT_MODEL, bos: bool = False, ablate: Collection[Head] = ()
) -> "Analysis":
    """Analyse a text. `bos` puts the start token before it; `ablate` lists (layer, head) pairs to zero."""
    if not text.strip():
        raise InputError("The text is empty. Type a sentence.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"The text has {len(text):,} characters; the limit is {MAX_TEXT_CHARACTERS:,}. Shorten or split it."
        )
    return Analysis(text, load_model(model), bos, ablate)


def pool(values: np.ndarray, unit_of_token: list[int], adds: bool) -> np.ndarray:
    """Token scores as unit scores. A sum with a missing part is missing; a mean passes over it."""
    if adds:
        return np.bincount(unit_of_token, values)
    known = ~np.isnan(values)
    counts = np.bincount(unit_of_token, known)
    return np.bincount(unit_of_token, np.where(known, values, 0)) / np.where(counts, counts, np.nan)


def ranks(scores: np.ndarray) -> pd.Series:
    """1 for the highest; ties go to the earlier, and a missing score has no rank."""
    return pd.Series(scores).rank(ascending=False, method="first").astype("Int64")


class Analysis:
    def __init__(self, text: str, model: Model, bos: bool, ablate: Collection[Head]) -> None:
        self.text, self.model, self.bos = text, model, bos
        self.ablated = frozenset((model.layer_index(layer), model.head_index(head)) for layer, head in ablate)
        self.tokenized = tokenize(model.tokenizer, text)
        self.ids = self.tokenized.ids
        if not self.ids:
            raise InputError(f"{model.name} has no tokens for this text.")
        model.check_fits(len(self.ids), bos)

    @property
    def trace(self) -> Trace:
        return trace(self.model, [self.model.start_id] * self.bos + self.ids, self.ablated)

    @property
    def settings(self) -> Settings:
        """What an export records."""
        settings = cast(Settings, self.model.settings | {"bos": self.bos})
        if self.ablated:
            settings["ablated"] = " ".join(f"{layer}.{head}" for layer, head in sorted(self.ablated))
        return settings

    def prediction_settings(self, position: int | None) -> Settings:
        """For a result that comes from `context(position)`."""
        return self.settings | {"bos": True, "position": len(self.ids) - 1 if position is None else position}

    def scores(self, method: str = "kl", unit: str = "token", **options: Any) -> pd.DataFrame:
        """One row for each token or word, in sentence order. `options` are the fields of `Options`."""
        chosen = checked_options(method, options)
        return self.tabulate(self._token_scores(method, chosen), method, unit, chosen)

    def tabulate(self, token_scores: np.ndarray, method: str, unit: str, chosen: Options) -> pd.DataFrame:
        score, units = find_score(method), self.tokenized.units(unit)
        values = pool(token_scores, units.of_token, score.adds)
        starts, ends = zip(*units.spans, strict=True)
        table = pd.DataFrame(
            {
                "position": range(len(values)),
                "token": units.labels,
                "score": values,
                "rank": ranks(values),
                "start": starts,
                "end": ends,
            }
        )
        settings = self.prediction_settings(chosen.position) if score.explains_prediction else self.settings
        settings |= {"method": method, "unit": unit}
        if score.compares_layers:
            settings |= cast(Settings, {name: getattr(chosen, name) for name in score.options})
        if score.uses_layer:
            settings["layer"] = self.model.layer_index(chosen.layer)
        if score.uses_head:
            settings["head"] = chosen.head
        if score.uses_target:
            settings["target"] = self.target_label(chosen)
        if score.has_residual:
            settings["residual"] = round(float(np.nansum(values)) - self._change_from_blank(chosen), 4)
        return record(table, settings)

    def attention(
        self,
        layer: int = -1,
        head: int | None = None,
        unit: str = "token",
        hide_first: bool = False,
        span: tuple[int, int] | None = None,
    ) -> pd.DataFrame:
        """Queries by keys, for one head or the mean of all. Words sum over keys and average over queries.

        `hide_first` and `span`, which is a range of positions, cut the table and change no number.
        """
        units, weights = self.tokenized.units(unit), self.trace.attention(layer, head).cpu().numpy()
        if unit == "word":
            owners = np.array([-1] * self.bos + units.of_token)
            _, firsts, sizes = np.unique(owners, return_index=True, return_counts=True)
            weights = np.add.reduceat(np.add.reduceat(weights, firsts, 1), firsts, 0) / sizes[:, None]
        table = record(
            pd.DataFrame(weights, index=self.labels(unit), columns=self.labels(unit)),
            self.settings,
            layer=self.model.layer_index(layer),
            head="mean" if head is None else head,
            unit=unit,
            first_position=self.first_position,
        )
        return window(table, hide_first, span)

    def every_head(self, hide_first: bool = False) -> pd.DataFrame:
        """Rows of layer, head, query, key and weight. In a long text each stands for a block, by its largest weight."""
        trace, model = self.trace, self.model
        hidden = int(hide_first and len(trace.ids) > 1)
        step = math.ceil((len(trace.ids) - hidden) / math.isqrt(_GRID_CELLS // (model.n_layers * model.n_heads)))

        def pool_all() -> np.ndarray:
            layers, heads = track(range(model.n_layers), "Drawing every head"), range(model.n_heads)
            return np.array([[trace.pooled_attention(layer, head, hidden, step) for head in heads] for layer in layers])

        tiles = trace.results.get(("tiles", hidden), pool_all)
        settings = self.settings | {"hide_first": bool(hidden), "first_position": self.first_position + hidden}
        return cells_of_every_head(tiles, np.tri(tiles.shape[-1], dtype=bool), step, settings)

    @property
    def first_position(self) -> int:
        """Of an attention map's first row. The text's first token is 0, so the start token counts as -1."""
        return -1 if self.bos else 0

    def positions(self, unit: str = "token") -> range:
        """Of the rows of an attention map."""
        return range(self.first_position, len(self.tokenized.units(unit).labels))

    def labels(self, unit: str = "token") -> list[str]:
        """For the rows of an attention map, which include the start token."""
        return [START_LABEL] * self.bos + self.tokenized.units(unit).labels

    def perplexity(self) -> float:
        """2 to the mean surprisal; nan for a single token without the start token."""
        return float(2 ** pd.Series(self._token_scores("surprisal", Options())).mean())

    def context(self, position: int | None = None) -> Trace:
        """The start token and the text up to a position: what a prediction is made from."""
        position = len(self.ids) - 1 if position is None else position
        if not 0 <= position < len(self.ids):
            raise InputError(f"The text has positions 0 to {len(self.ids) - 1}, not {position}.")
        self.model.check_fits(position + 1, bos=True)
        return trace(self.model, [self.model.start_id, *self.ids[: position + 1]], self.ablated)

    def next_tokens(self, position: int | None = None, top: int = 10) -> pd.DataFrame:
        """The likeliest tokens after a position; by default after the text."""
        log_probs, ids = self.context(position).next_log_probs.topk(top)
        labels = [self.spell([token]) for token in ids.tolist()]
        table = pd.DataFrame({"token": labels, "id": ids.tolist(), "probability": log_probs.exp().tolist()})
        return record(table, self.prediction_settings(position))

    def target(self, options: Options) -> Target:
        context = self.context(options.position)
        seen = len(context.ids) - 1
        continuation, contrast = self._ids_of(options.continuation, context), self._ids_of(options.contrast, context)
        continuation = continuation or self.ids[seen : seen + 1] or [int(context.next_log_probs.argmax())]
        self.model.check_fits(seen + max(len(continuation), len(contrast)) - 1, bos=True)
        return Target(tuple(continuation), tuple(contrast))

    def _ids_of(self, given: str | Sequence[int] | None, context: Trace) -> list[int]:
        if given is None or isinstance(given, str):
            return tokenize(self.model.tokenizer, given or "").ids
        vocabulary = range(len(context.next_log_probs))
        if unknown := [token for token in given if token not in vocabulary]:
            raise InputError(f"{self.model.name} has token ids 0 to {vocabulary[-1]:,}, not {unknown[0]}.")
        return list(given)

    def target_label(self, options: Options) -> str:
        target = self.target(options)
        return " rather than ".join(self.spell(ids) for ids in (target.continuation, target.contrast) if ids)

    def spell(self, ids: Collection[int]) -> str:
        """Predicted tokens as shown. One that joins the previous word, having no space, begins with `…`."""
        text = self.model.tokenizer.decode(list(ids), skip_special_tokens=False).replace("\ufffd", "⟨byte⟩")
        return f"…{label(text)}" if text[:1].isalnum() else label(text) or "⟨unused⟩"

    def figure(self, kind: str = "importance", **options: Any) -> "Chart":
        """`importance`, `attention`, `heads` or `arcs`. It shows in a notebook, and has `save(path)`."""
        from heedful.core.figures import kinds

        if kind not in kinds.KINDS:
            raise InputError(f"Unknown figure {kind!r}. Choose from {', '.join(kinds.KINDS)}.")
        if kind == "importance":
            ranked = options.pop("ranked", True)
            return kinds.importance(self.scores(**options), ranked)
        table_of = self.every_head if kind == "heads" else self.attention
        if unknown := set(options) - set(inspect.signature(table_of).parameters):
            raise InputError(f"The {kind} figure has no option {min(unknown)}.")
        table = table_of(**options)
        if kind == "arcs":
            return kinds.arcs(strongest_links(table), table)
        return kinds.heads(table) if kind == "heads" else kinds.attention(table)

    def _change_from_blank(self, options: Options) -> float:
        context, target = self.context(options.position), self.target(options)
        return context.results.get(("change", target), lambda: change_from_blank(context, target))

    def _token_scores(self, method: str, options: Options) -> np.ndarray:
        score = find_score(method)
        source = self.context(options.position) if score.explains_prediction else self.trace
        argument = self.target(options) if score.uses_target else options
        has_start_token = score.explains_prediction or self.bos
        values = score.of(source, argument)[int(has_start_token) :]
        return np.pad(values, (0, len(self.ids) - len(values)), constant_values=np.nan)
