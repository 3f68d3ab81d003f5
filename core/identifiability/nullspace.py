"""Attention that a head's output cannot tell apart (Brunner et al. 2020). All in float64.

A head outputs `A @ T`. Under a causal mask each row is treated on its own prefix of `T`.
"""

import numpy as np
from scipy import linalg, optimize

from heedful.progress import track

_STEP = 0.9  # of the way to a solution that has exact zeros, which softmax cannot give


def with_ones(outputs: np.ndarray) -> np.ndarray:
    """Adds the constraint that a row's weights keep their sum."""
    return np.column_stack([outputs, np.ones(len(outputs))])


def nullities(outputs: np.ndarray) -> np.ndarray:
    """The dimension of the left null space of each prefix of `outputs`."""
    ranks: list[int] = []
    for length in range(1, len(outputs) + 1):
        is_full = ranks and ranks[-1] == outputs.shape[1]
        ranks.append(ranks[-1] if is_full else int(np.linalg.matrix_rank(outputs[:length])))
    return np.arange(1, len(outputs) + 1) - ranks


def effective_attention(attention: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """Each row less its part in the null space. It can be negative, and is no distribution."""
    effective = attention.copy()
    for row in track(np.flatnonzero(nullities(outputs)).tolist(), "Projecting"):
        basis = linalg.orth(outputs[: row + 1])
        effective[row, : row + 1] = basis @ (basis.T @ attention[row, : row + 1])
    return effective


def alternative_attention(attention: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """Other valid weights with the same output. Rows with no freedom stay as they are."""
    constraints, alternative = with_ones(outputs), attention.copy()
    for row in track(np.flatnonzero(nullities(constraints)).tolist(), "Solving"):
        alternative[row, : row + 1] = alternative_row(attention[row, : row + 1], constraints[: row + 1])
    return alternative


def alternative_row(weights: np.ndarray, constraints: np.ndarray) -> np.ndarray:
    """Head for a corner of the valid set, where at most as many keys have weight as there are constraints.

    Non-negative least squares finds one far sooner than a linear programme. It takes up long columns
    first, so lengthening those of light keys steers it away from the present weights.
    """
    basis = linalg.orth(constraints)
    preference = (weights + 1e-4) ** -1.0
    corner = optimize.nnls(basis.T * preference, basis.T @ weights, maxiter=50 * len(weights))[0] * preference
    move = corner - weights
    move -= basis @ (basis.T @ move)  # rounding must not reach the output
    return np.maximum(weights + _STEP * move, 0)
