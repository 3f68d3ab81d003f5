"""Means and differences with intervals, from totals by key and by group of utterances."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from heedful.core.intervals import interval, resampled_means

_FEWEST_PARTS = 2  # one utterance says nothing about spread


class Totals:
    def __init__(self, rows: pd.DataFrame, n_parts: int) -> None:
        codes, self.keys = pd.factorize(rows["key"])
        self.sums = {name: np.zeros((len(self.keys), n_parts)) for name in ("n", "adjusted", "raw")}
        for name, sums in self.sums.items():
            sums[codes, rows["part"].to_numpy(int) % n_parts] = rows[name]
        self.counts = self.sums["n"]

    def means(self) -> pd.DataFrame:
        table = pd.DataFrame({"count": self.counts.sum(1).astype(int)}, index=self.keys)
        for score in ("adjusted", "raw"):
            table[score] = self._mean(score)
            table[f"{score}_low"], table[f"{score}_high"] = interval(self._replicates(score))
        return table

    def difference(self, score: str, key: str, others: Sequence[str]) -> dict[str, float]:
        """One key's mean less the highest mean among others; nan if either side is absent."""
        own, rivals = self.keys == key, self.keys.isin(others)
        if not (own.any() and rivals.any()):
            return dict.fromkeys(("effect", "low", "high"), np.nan)
        means, replicates = self._mean(score), self._replicates(score)
        low, high = interval(replicates[own][0] - np.fmax.reduce(replicates[rivals]))
        return {"effect": means[own][0] - means[rivals].max(), "low": low, "high": high}

    def _mean(self, score: str) -> np.ndarray:
        return self.sums[score].sum(1) / self.counts.sum(1)

    def _replicates(self, score: str) -> np.ndarray:
        replicates = resampled_means(self.sums[score], self.counts)
        replicates[(self.counts > 0).sum(1) < _FEWEST_PARTS] = np.nan
        return replicates
