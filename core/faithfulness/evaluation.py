"""How faithful each score is over many texts, with intervals."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from heedful.core.analysis import Analysis, analyze
from heedful.core.faithfulness.deletion import deletion_curves, flips
from heedful.core.faithfulness.known_answers import Case, hits
from heedful.core.faithfulness.scores import BASELINES, correlation, unit_scores, with_baselines
from heedful.core.intervals import mean_with_interval
from heedful.core.model.catalog import DEFAULT_MODEL
from heedful.core.model.loading import ModelLike, load_model
from heedful.core.model.network import Model
from heedful.core.provenance import Settings, record
from heedful.errors import InputError, UnsuitableModelError
from heedful.progress import track

_FEWEST_TOKENS = 3  # for a rank correlation


def evaluate(
    texts: Sequence[str],
    model: ModelLike = DEFAULT_MODEL,
    methods: Sequence[str] | None = None,
    known_answers: Sequence[Case] = (),
) -> pd.DataFrame:
    """One row a method: means with 95% intervals. The target is each text's last word, or its likeliest class."""
    model = load_model(model)
    if model.kind == "bare":
        raise UnsuitableModelError(
            f"{model.name} has no prediction head, so there is no prediction to test a score on."
        )
    names = with_baselines(model, methods)
    cases = [case for text in texts if (case := _case(model, text))]
    if not cases:
        needs = "tokens" if model.kind == "classifier" else "tokens before its last word"
        raise InputError(f"No utterance has {_FEWEST_TOKENS} {needs} and fits the model.")
    weights = [len(analysis.ids) for analysis, _ in cases]
    results = pd.concat([_measure(*case, names) for case in track(cases, "Evaluating", weights)])
    samples = {measure: results[measure].groupby(level=0) for measure in results.columns.drop("seconds")}
    settings: Settings = model.settings | {"utterances": len(cases), "skipped": len(texts) - len(cases)}
    settings["target"] = "likeliest class" if model.kind == "classifier" else "last word"
    if model.predicts_next:
        settings["bos"] = model.tokenizer.start_id is not None
    rows = {name: dict[str, float]() for name in names}
    if known_answers:
        found = hits(model, known_answers, names)
        settings |= {"known_answers": len(found), "known_answers_missed": len(known_answers) - len(found)}
        shares = 1 / found.groupby("kind")["kind"].transform("size").to_numpy(float)  # each kind counts the same
        for name in names:
            rows[name] |= _columns("known_answers", found[name].to_numpy(float), shares)
    for name in names:
        for measure, by_method in samples.items():
            rows[name] |= _columns(measure, by_method.get_group(name).to_numpy(float))
        rows[name]["seconds_per_utterance"] = results["seconds"][results.index == name].mean()
    return record(pd.DataFrame([{"method": name, **row} for name, row in rows.items()]), settings)


def _columns(measure: str, values: np.ndarray, weights: np.ndarray | None = None) -> dict[str, float]:
    return dict(zip((measure, f"{measure}_low", f"{measure}_high"), mean_with_interval(values, weights), strict=True))


def _case(model: Model, text: str) -> tuple[Analysis, dict[str, Any]] | None:
    """A text and the options that choose its target; None if it is too short, or too long for the model."""
    try:
        analysis = analyze(text, model)
    except InputError:
        return None
    words, template = analysis.tokenized.words, analysis.tokenized.template
    if model.kind == "classifier":
        return (analysis, {}) if len(analysis.ids) - len(template) >= _FEWEST_TOKENS else None
    lettered = [word for word, label in enumerate(words.labels) if any(map(str.isalnum, label))]
    last = max(set(lettered) - words.template, default=0)
    first = words.of_token.index(last)
    if len(set(range(first)) - template) < _FEWEST_TOKENS:
        return None
    ids = analysis.ids[first : first + words.of_token.count(last)]
    return analysis, {"position": first if model.kind == "masked" else first - 1, "continuation": ids}


def _measure(analysis: Analysis, options: dict[str, Any], names: list[str]) -> pd.DataFrame:
    started, model = time.perf_counter(), analysis.model
    prediction = analysis.explain(**options)
    forward = time.perf_counter() - started
    scores, seconds = {}, {}
    for name in names:
        prediction.context.forget()  # or one score would be timed on another's work
        started = time.perf_counter()
        scores[name] = unit_scores(prediction, name)
        seconds[name] = time.perf_counter() - started + (0 if name in BASELINES else forward)
    curves = deletion_curves(prediction, scores, last_kept=model.predicts_next)
    means = curves[curves["percent"] > 0].drop(columns="percent").groupby("method").mean()
    titles = {"deleted": "comprehensiveness", "kept": "sufficiency", "deleted_last_kept": "comprehensiveness_last_kept"}
    results = (curves["deleted"].iloc[0] - means).rename(columns=titles)
    if model.kind != "classifier" or model.has_exclusive_labels:
        occlusion = scores["occlusion"] if "occlusion" in scores else unit_scores(prediction, "occlusion")
        results["occlusion_correlation"] = pd.Series({name: correlation(scores[name], occlusion) for name in names})
    if model.has_exclusive_labels:
        results["flips"] = flips(prediction, {name: unit_scores(prediction, name, "word") for name in names})
    return results.assign(seconds=pd.Series(seconds))
