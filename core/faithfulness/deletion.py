"""What becomes of a prediction as the tokens that a score ranks highest are deleted."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from heedful.core.analysis import Analysis
from heedful.core.faithfulness.scores import unit_scores, with_baselines
from heedful.core.prediction import Prediction
from heedful.core.provenance import record
from heedful.core.scores import TARGET_OPTIONS, only_options
from heedful.progress import track

PERCENTS = (10, 20, 30, 40, 50)
FLIP_PERCENT = 20

Rows = frozenset[int]


def top_rows(units: Sequence[Rows], scores: np.ndarray, percent: int) -> Rows:
    """The rows of the highest-scoring units, whose number is rounded up. A missing score comes last."""
    order = np.argsort(-scores, kind="stable")[: math.ceil(len(units) * percent / 100)]
    return frozenset().union(*(units[index] for index in order))


def deletion_curves(prediction: Prediction, scores: Mapping[str, np.ndarray], last_kept: bool = False) -> pd.DataFrame:
    """The target's probability with each method's top tokens `deleted`, and with only those `kept`.

    `deleted_last_kept` never deletes the token just before the prediction, whose loss breaks any sentence.
    """
    units = list(prediction.rows_of_units("token").values())
    everything, rows = frozenset().union(*units), list[dict[str, Any]]()
    n_earlier = sum(prediction.target.query not in unit for unit in units)
    for method, values in scores.items():
        for percent in (0, *PERCENTS):
            top = top_rows(units, values, percent)
            rows.append({"method": method, "percent": percent, "deleted": top, "kept": everything - top})
            if last_kept:
                rows[-1]["deleted_last_kept"] = top_rows(units[:n_earlier], values[:n_earlier], percent)
    table = pd.DataFrame(rows)
    deletions = table.drop(columns=["method", "percent"])
    distinct = list(dict.fromkeys(deletions.to_numpy().ravel()))
    found = prediction.target.values_without(prediction.context, distinct, "Deleting tokens").cpu().double()
    probability = dict(zip(distinct, prediction.target.probability(prediction.model, found).tolist(), strict=True))
    return table.assign(**deletions.map(probability.get))


def flips(prediction: Prediction, word_scores: Mapping[str, np.ndarray]) -> pd.Series:
    """For each method, whether the class changes once its top fifth of words is deleted."""
    units, context = list(prediction.rows_of_units("word").values()), prediction.context
    deletions = [top_rows(units, values, FLIP_PERCENT) for values in word_scores.values()]
    flipped = np.full(len(deletions), np.nan)
    for indices, logits in prediction.target.logits_without(context, deletions, "Deleting words"):
        flipped[indices] = (logits[:, 0].argmax(-1) != prediction.target.wanted[0]).cpu()
    return pd.Series(flipped, list(word_scores))


def deletion_table(
    analysis: Analysis, methods: Sequence[str] | None = None, *, last_kept: bool = False, **options: Any
) -> pd.DataFrame:
    """The `deletion_curves` of one prediction. `options` choose it, as for `explain`."""
    if last_kept:
        analysis.model.require_next_token("Keeping the last token needs")
    prediction = analysis.prediction(only_options(("position", *TARGET_OPTIONS), options, "A deletion curve"))
    names = with_baselines(analysis.model, methods)
    scores = {name: unit_scores(prediction, name) for name in track(names, "Scoring")}
    key = "curves", prediction.target, last_kept, *names
    table = prediction.context.results.get(key, lambda: deletion_curves(prediction, scores, last_kept))
    measure = "share of the two probabilities" if prediction.target.contrast else "probability"
    return record(table.copy(), prediction.settings, measure=measure)
