"""Values for tokens, as the table that every score gives."""

import numpy as np
import pandas as pd

from heedful.core.model.tokens import Tokenized
from heedful.core.provenance import Settings, record


def pool(values: np.ndarray, unit_of_token: list[int], is_additive: bool) -> np.ndarray:
    """Token scores as unit scores. A sum with a missing part is missing; a mean passes over it."""
    if is_additive:
        return np.bincount(unit_of_token, values)
    known = ~np.isnan(values)
    counts = np.bincount(unit_of_token, known)
    return np.bincount(unit_of_token, np.where(known, values, 0)) / np.where(counts, counts, np.nan)


def ranks(scores: np.ndarray) -> pd.Series:
    """1 for the highest; ties go to the earlier. A missing score has no rank, nor has an infinite one."""
    return pd.Series(np.where(np.isinf(scores), np.nan, scores)).rank(ascending=False, method="first").astype("Int64")


def score_table(
    text: Tokenized, token_scores: np.ndarray, unit: str, is_additive: bool, rank_template: bool, settings: Settings
) -> pd.DataFrame:
    """One row for each unit. The column `template` is there only if some are the template's."""
    units = text.units(unit)
    values = pool(token_scores, units.of_token, is_additive)
    is_template = np.isin(np.arange(len(values)), list(units.template))
    starts, ends = zip(*units.spans, strict=True)
    columns = {
        "position": range(len(values)),
        "token": units.labels,
        "score": values,
        "rank": ranks(values if rank_template else np.where(is_template, np.nan, values)),
        "start": starts,
        "end": ends,
    }
    if units.template:
        columns["template"] = is_template
        settings = settings | {"template_ranked": rank_template}
    return record(pd.DataFrame(columns), settings, unit=unit)
