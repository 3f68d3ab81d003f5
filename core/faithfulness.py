"""Does a ranking pick out the tokens that a prediction depends on?"""

import math
import time
import zlib
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import pandas as pd
import torch
from scipy import stats

from heedful.core.analysis import Analysis
from heedful.core.intervals import mean_with_interval
from heedful.core.model.batch import last_hidden, log_probs_of
from heedful.core.model.catalog import DEFAULT_MODEL
from heedful.core.model.loading import load_model
from heedful.core.model.network import Model
from heedful.core.model.tokens import tokenize
from heedful.core.model.trace import Trace
from heedful.core.provenance import Settings, record, settings_of
from heedful.core.scores import SCORES, TARGET_OPTIONS, find_score, only_options
from heedful.core.scores.options import Options
from heedful.core.scores.target import Target
from heedful.errors import InputError
from heedful.progress import track

BASELINES = {"random": "Random order", "recency": "Most recent first"}
TITLES = {name: score.title for name, score in SCORES.items()} | BASELINES
MEASURES = ("comprehensiveness", "sufficiency", "occlusion_correlation")
PERCENTS = (10, 20, 30, 40, 50)
_FEWEST_TOKENS = 3  # for a rank correlation


def token_scores(context: Trace, target: Target, method: str) -> np.ndarray:
    """For each token of the context after the start token."""
    n_tokens = len(context.ids) - 1
    if method == "recency":
        return np.arange(n_tokens, dtype=float)
    if method == "random":
        return np.random.default_rng(zlib.crc32(repr(context.ids).encode())).random(n_tokens)
    score = find_score(method)
    return score.of(context, target if score.uses_target else Options())[1:]


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Spearman's, over the tokens that have both scores."""
    known = ~np.isnan(first + second)
    if known.sum() < 2 or np.ptp(first[known]) == 0 or np.ptp(second[known]) == 0:
        return math.nan
    return float(stats.spearmanr(first[known], second[known]).statistic)


def deletion_curves(context: Trace, target: Target, scores: dict[str, np.ndarray]) -> pd.DataFrame:
    """The target's probability with each method's top tokens `deleted`, and with only those `kept`."""
    start, *ids = context.ids
    rows, texts = [], []
    for method, values in scores.items():
        rank = np.argsort(-values, kind="stable").argsort()  # a missing score comes last
        for percent in (0, *PERCENTS):
            top = rank < math.ceil(len(ids) * percent / 100)
            rows.append({"method": method, "percent": percent})
            texts += [(start, *np.compress(keep, ids).tolist()) for keep in (~top, top)]
    distinct = list(dict.fromkeys(texts))
    found = dict(zip(distinct, probabilities(context, target, distinct), strict=True))
    return pd.DataFrame(rows).assign(deleted=[found[t] for t in texts[::2]], kept=[found[t] for t in texts[1::2]])


def probabilities(context: Trace, target: Target, texts: list[tuple[int, ...]]) -> list[float]:
    """Of the continuation after each text; with a contrast, its share of the two."""

    def log_probs(ids: tuple[int, ...]) -> torch.Tensor:
        sequences = [text + ids[:-1] for text in texts]
        hidden = torch.cat(last_hidden(context.model, sequences, "Deleting tokens", len(ids), context.head_mask))
        return log_probs_of(context.model, hidden, ids * len(texts)).view(len(texts), -1).sum(1).cpu().double()

    own = log_probs(target.continuation)
    return ((own - log_probs(target.contrast)).sigmoid() if target.contrast else own.exp()).tolist()


def score_table(analysis: Analysis, methods: Sequence[str] = tuple(SCORES), **options: Any) -> pd.DataFrame:
    """Tokens by methods and baselines, up to a `position`.

    A `continuation` and a `contrast` go to the scores that use them, which `target_used_by` names in the settings.
    """
    users = target_users(methods)
    chosen = only_options(("position", *(TARGET_OPTIONS if users else ())), options, "This table of scores")
    context, target = analysis.context(chosen.position), analysis.target(chosen)
    names = list(dict.fromkeys([*methods, *BASELINES]))
    scores = {name: token_scores(context, target, name) for name in track(names, "Scoring")}
    table = pd.DataFrame(scores, index=analysis.tokenized.tokens.labels[: len(context.ids) - 1])
    settings = analysis.prediction_settings(chosen.position)
    if users:
        settings |= {"target": analysis.target_label(chosen), "target_used_by": users}
    return record(table, settings, first_position=0)


def target_users(methods: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for name in methods if name not in BASELINES and find_score(name).uses_target)


def percentiles(scores: pd.DataFrame) -> pd.DataFrame:
    """A `score_table` with a row for each method and token, and the `target` on those rows alone that used it."""
    settings = settings_of(scores)
    target, users = settings.pop("target", None), settings.pop("target_used_by", ())
    parts = [
        pd.DataFrame(
            {
                "method": name,
                "position": range(len(scores)),
                "token": scores.index,
                "score": scores[name].to_numpy(),
                "percentile": 100 * scores[name].rank(pct=True).to_numpy(),
                "target": target if name in users else None,
            }
        )
        for name in scores
    ]
    return record(pd.concat(parts, ignore_index=True), settings)


def agreement(scores: pd.DataFrame) -> pd.DataFrame:
    """Spearman's correlation between each two columns of a `score_table`."""
    settings = settings_of(scores)
    settings.pop("first_position", None)  # its rows are not tokens
    return record(scores.corr("spearman"), settings)


def deletion_table(analysis: Analysis, methods: Sequence[str] = tuple(SCORES), **options: Any) -> pd.DataFrame:
    """The `deletion_curves` of one prediction, which `position`, `continuation` and `contrast` choose."""
    chosen = only_options(("position", *TARGET_OPTIONS), options, "A deletion curve")
    context, target = analysis.context(chosen.position), analysis.target(chosen)
    names = list(dict.fromkeys([*methods, *BASELINES]))
    scores = {name: token_scores(context, target, name) for name in track(names, "Scoring")}
    table = context.results.get(("curves", target, *names), lambda: deletion_curves(context, target, scores))
    measure = "share of the two probabilities" if target.contrast else "probability"
    settings = analysis.prediction_settings(chosen.position)
    return record(table.copy(), settings, target=analysis.target_label(chosen), measure=measure)


def last_word(model: Model, text: str) -> tuple[list[int], Target] | None:
    """The tokens before a text's last word, and that word; None if too few, or too many for the model."""
    tokenized = tokenize(model.tokenizer, text)
    words = tokenized.words if tokenized.ids else None
    lettered = [index for index, word in enumerate(words.labels) if any(map(str.isalnum, word))] if words else []
    if not (words and lettered):
        return None
    first = words.of_token.index(lettered[-1])
    stop = first + words.of_token.count(lettered[-1])
    fits = first >= _FEWEST_TOKENS and stop <= model.context
    return (tokenized.ids[:first], Target(tuple(tokenized.ids[first:stop]))) if fits else None


def evaluate(
    texts: Sequence[str], model: str | Model = DEFAULT_MODEL, methods: Sequence[str] = tuple(SCORES)
) -> pd.DataFrame:
    """One row a method: means over texts with 95% intervals, the target being each text's last word."""
    model = load_model(model)
    names = list(dict.fromkeys([*methods, *BASELINES]))
    for name in set(names) - set(BASELINES):
        find_score(name)
    cases = [case for text in texts if (case := last_word(model, text))]
    if not cases:
        raise InputError(f"No utterance has {_FEWEST_TOKENS} tokens before its last word and fits the model.")
    weights = [len(ids) for ids, _ in cases]
    results = pd.concat([_measure(model, *case, names) for case in track(cases, "Evaluating", weights)])
    rows = []
    for name in names:
        own, row = results[results.index == name], {}
        for measure in MEASURES:
            row[measure], row[f"{measure}_low"], row[f"{measure}_high"] = mean_with_interval(own[measure].to_numpy())
        rows.append({"method": name, **row, "seconds_per_utterance": own["seconds"].mean()})
    settings, skipped = cast(Settings, model.settings), len(texts) - len(cases)
    return record(pd.DataFrame(rows), settings, bos=True, target="last word", utterances=len(cases), skipped=skipped)


def _measure(model: Model, ids: list[int], target: Target, names: list[str]) -> pd.DataFrame:
    started = time.perf_counter()
    context = Trace(model, (model.start_id, *ids), frozenset())  # uncached, so that times are real
    forward = time.perf_counter() - started
    scores, seconds = {}, {}
    for name in dict.fromkeys([*names, "occlusion"]):
        context.forget()  # or one score would be timed on another's work
        started = time.perf_counter()
        scores[name] = token_scores(context, target, name)
        seconds[name] = time.perf_counter() - started + forward * (name not in BASELINES)
    curves = deletion_curves(context, target, {name: scores[name] for name in names})
    drops = curves["deleted"].iloc[0] - curves[curves["percent"] > 0].groupby("method")[["deleted", "kept"]].mean()
    return drops.rename(columns={"deleted": "comprehensiveness", "kept": "sufficiency"}).assign(
        occlusion_correlation=pd.Series({name: correlation(scores[name], scores["occlusion"]) for name in names}),
        seconds=pd.Series(seconds),
    )


def summarize(table: pd.DataFrame) -> str:
    """What a table from `evaluate` shows, in plain words."""
    rows = table.set_index("method")
    if rows["comprehensiveness_low"].isna().all():
        return "There are too few utterances for intervals, so no score can be called better than another."
    first, *close = _leaders(rows, "comprehensiveness")
    if close:
        sentences = [f"No one score's top tokens hurt the prediction most when deleted: {_tie([first, *close])}."]
    else:
        sentences = [f"Deleting the tokens that {TITLES[first]} ranks highest hurts the prediction most."]
    rivals = rows.drop("occlusion", errors="ignore").dropna(subset="occlusion_correlation")
    if set(rivals.index) - set(BASELINES):
        first, *close = _leaders(rivals, "occlusion_correlation")
        if close:
            sentences.append(f"No one score agrees best with occlusion: {_tie([first, *close])}.")
        else:
            sentences.append(
                f"{TITLES[first]} agrees best with occlusion ({rivals['occlusion_correlation'].max():.2f})."
            )
    for baseline in BASELINES if "kl" in rows.index else ():
        for measure, name in (("occlusion_correlation", "agreement with occlusion"), ("comprehensiveness",) * 2):
            ours, theirs = (
                rows.loc[method, [f"{measure}_low", measure, f"{measure}_high"]] for method in ("kl", baseline)
            )
            verb = _verdict(ours.tolist(), theirs.tolist())
            if verb or measure == "occlusion_correlation":
                sentences.append(
                    f"On {name}, the paper's KL {verb or 'cannot be told apart from'} “{TITLES[baseline].lower()}” "
                    f"({ours[measure]:.2f} against {theirs[measure]:.2f})."
                )
    return " ".join(sentences)


def _leaders(rows: pd.DataFrame, measure: str) -> list[str]:
    """The method with the highest mean, then those whose intervals are not wholly below its own."""
    ordered = rows.sort_values(measure, ascending=False)
    is_beaten = ordered[f"{measure}_high"] < ordered[f"{measure}_low"].iloc[0]
    return list(ordered.index[~is_beaten])


def _tie(methods: list[str]) -> str:
    *names, last = (TITLES[name] for name in methods)
    if len(names) > 3:
        names, last = names[:3], f"{len(methods) - 3} others"
    return f"the intervals of {', '.join(names)} and {last} overlap"


def _verdict(ours: list[float], theirs: list[float]) -> str:
    """From the low bound, mean and high bound of each. Empty where the intervals overlap."""
    return "beats" if ours[0] > theirs[-1] else "loses to" if ours[-1] < theirs[0] else ""
