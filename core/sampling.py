"""Seeded samples of a corpus."""

import numpy as np
import pandas as pd

SEED = 0


def shuffled(utterances: pd.DataFrame, limit: int | None = None) -> pd.DataFrame:
    """The first `limit` in a random order. RandomState's stream is frozen across NumPy versions."""
    return utterances.iloc[np.random.RandomState(SEED).permutation(len(utterances))[:limit]]
