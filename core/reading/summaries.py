"""Views of a table of predictors."""

from collections.abc import Sequence

import pandas as pd

from heedful.core.provenance import record, settings_of
from heedful.core.reading.predictors import COLUMNS
from heedful.layout import ADDED_COLUMNS, Stimuli, once_each


def along(stimuli: Stimuli, text_id: int, first: int, last: int, predictors: Sequence[str]) -> pd.DataFrame:
    """Some predictors for the words of one text, from position `first` to `last`."""
    words = stimuli.text(text_id).iloc[first : last + 1][[*ADDED_COLUMNS, *predictors]].reset_index(drop=True)
    return record(words, settings_of(stimuli.words), predictor=" ".join(predictors), positions=f"{first}-{last}")


def correlations(stimuli: Stimuli) -> pd.DataFrame:
    """Pearson's, over the words, each counted once."""
    words = once_each(stimuli.words).filter(COLUMNS)
    return record(words.corr(), settings_of(stimuli.words), words=len(words))
