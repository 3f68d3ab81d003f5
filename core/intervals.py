"""Bootstrap intervals, seeded so that every visitor sees the same ones."""

import numpy as np

REPLICATES = 1000
# The fewest independent units that get an interval. For normal values, the "95%" interval holds the true mean
# 50% of the time with 2 units, 84% with 5 and 90% with 10.
FEWEST_UNITS = 10


def resampling_weights(n_groups: int) -> np.ndarray:
    """How often each group is drawn in each replicate: [group, replicate]."""
    return np.random.default_rng(0).multinomial(n_groups, np.full(n_groups, 1 / n_groups), REPLICATES).T.astype(float)


def resampled_means(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """From totals by [row, group], each row's mean in each replicate; nan where none of it was drawn."""
    weights = resampling_weights(sums.shape[-1])
    drawn = counts @ weights
    return sums @ weights / np.where(drawn > 0, drawn, np.nan)


def interval(replicates: np.ndarray) -> np.ndarray:
    """The central 95% along the last axis, passing over nan: [2, ...]."""
    ordered = np.sort(replicates, -1)  # nan goes last; `nanquantile` would loop over rows in Python
    last = np.maximum((~np.isnan(ordered)).sum(-1, keepdims=True) - 1, 0)
    return np.moveaxis(np.take_along_axis(ordered, np.rint(last * [0.025, 0.975]).astype(int), -1), -1, 0)


def mean_with_interval(values: np.ndarray, weights: np.ndarray | None = None) -> tuple[float, float, float]:
    """For one value from each independent unit. With too few, the bounds are nan."""
    known = ~np.isnan(values)
    values, weights = values[known], (np.ones_like(values) if weights is None else weights)[known]
    mean = float(np.average(values, weights=weights)) if len(values) else np.nan
    if len(values) < FEWEST_UNITS:
        return mean, np.nan, np.nan
    low, high = interval(resampled_means(values * weights, weights))
    return mean, float(low), float(high)
