"""Unit vectors, one a row."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Features = NDArray[np.float32]

BLOCK_ROWS = 2048  # bounds the memory of a product


def unit_length(vectors: ArrayLike) -> Features:
    """Scale each row to length one."""
    rows = np.asarray(vectors, np.float32)
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12))


def best_likeness(features: Features, indices: Sequence[int]) -> NDArray[np.float32]:
    """Return each row's cosine with the most similar of the rows at `indices`."""
    chosen = features[list(indices)].T
    blocks = (features[start : start + BLOCK_ROWS] for start in range(0, len(features), BLOCK_ROWS))
    return np.concatenate([(block @ chosen).max(axis=1) for block in blocks])
