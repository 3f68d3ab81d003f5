"""One text under one model. Results are computed when asked for, and cached with the model."""

from collections.abc import Collection
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from heedful.core.model.catalog import DEFAULT_MODEL
from heedful.core.model.loading import load_model
from heedful.core.model.network import Head, Model
from heedful.core.model.tokens import START_LABEL, label, tokenize
from heedful.core.model.trace import Trace, trace
from heedful.core.scores import find_score
from heedful.core.scores.gradients import change_from_blank
from heedful.core.scores.options import Options
from heedful.core.scores.target import Target
from heedful.errors import InputError
from heedful.limits import MAX_TEXT_CHARACTERS

if TYPE_CHECKING:
    from heedful.core.figures.chart import Chart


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
    def settings(self) -> dict[str, Any]:
        """What an export records."""
        ablated = " ".join(f"{layer}.{head}" for layer, head in sorted(self.ablated))
        return self.model.settings | {"bos": self.bos} | ({"ablated": ablated} if ablated else {})

    def scores(self, method: str = "kl", unit: str = "token", **options: Any) -> pd.DataFrame:
        """One row for each token or word, in sentence order. `options` are the fields of `Options`."""
        own, defaults = find_score(method).options, asdict(Options())
        for name, value in options.items():
            if name not in own and (name not in defaults or Options(**{name: value}) != Options()):
                raise InputError(
                    f"The {method} score has no option {name}. Its options are: {', '.join(own) or 'none'}."
                )
        chosen = Options(**options)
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
        used = {name: value for name, value in asdict(chosen).items() if name in score.options}
        if score.has_target:
            used = {
                "bos": True,
                "position": len(self.context(chosen.position).ids) - 2,
                "target": self.target_label(chosen),
            }
        if method == "integrated-gradients":
            used["residual"] = round(float(np.nansum(values)) - self._change_from_blank(chosen), 4)
        table.attrs = self.settings | {"method": method, "unit": unit} | used
        return table

    def attention(self, layer: int = -1, head: int | None = None, unit: str = "token") -> pd.DataFrame:
        """Queries by keys, for one head or the mean of all. Words sum over keys and average over queries."""
        units, weights = self.tokenized.units(unit), self.trace.attention(layer, head).cpu().numpy()
        if unit == "word":
            owners = np.array([-1] * self.bos + units.of_token)
            _, firsts, sizes = np.unique(owners, return_index=True, return_counts=True)
            weights = np.add.reduceat(np.add.reduceat(weights, firsts, 1), firsts, 0) / sizes[:, None]
        table = pd.DataFrame(weights, index=self.labels(unit), columns=self.labels(unit))
        where = {"layer": self.model.layer_index(layer), "head": "mean" if head is None else head}
        table.attrs = self.settings | where | {"unit": unit}
        return table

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
        table.attrs = self.settings | {"bos": True, "position": position}
        return table

    def target(self, options: Options) -> Target:
        context = self.context(options.position)
        seen = len(context.ids) - 1
        continuation, contrast = (
            tokenize(self.model.tokenizer, text or "").ids for text in (options.continuation, options.contrast)
        )
        continuation = continuation or self.ids[seen : seen + 1] or [int(context.next_log_probs.argmax())]
        self.model.check_fits(seen + max(len(continuation), len(contrast)) - 1, bos=True)
        return Target(tuple(continuation), tuple(contrast))

    def target_label(self, options: Options) -> str:
        target = self.target(options)
        return " rather than ".join(self.spell(ids) for ids in (target.continuation, target.contrast) if ids)

    def spell(self, ids: Collection[int]) -> str:
        """Predicted tokens as shown. One that joins the previous word, having no space, begins with `…`."""
        text = self.model.tokenizer.decode(list(ids), skip_special_tokens=False).replace("\ufffd", "⟨byte⟩")
        return "…" * text[:1].isalnum() + (label(text) or "⟨unused⟩")

    def figure(self, kind: str = "importance", **options: Any) -> "Chart":
        """`importance`, `attention`, `heads` or `arcs`. It shows in a notebook, and has `save(path)`."""
        from heedful.core.figures.kinds import draw

        return draw(self, kind, **options)

    def _change_from_blank(self, options: Options) -> float:
        context, target = self.context(options.position), self.target(options)
        return context.results.get(("change", target), lambda: change_from_blank(context, target))

    def _token_scores(self, method: str, options: Options) -> np.ndarray:
        score = find_score(method)
        source = self.context(options.position) if score.has_target else self.trace
        argument = self.target(options) if score.has_target else options
        values = score.of(source, argument)[int(score.has_target or self.bos) :]
        return np.pad(values, (0, len(self.ids) - len(values)), constant_values=np.nan)
