"""Unit vectors, one a row."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Features = NDArray[np.float32]

BLOCK_ROWS = 2048  # bounds the memory of what is worked out from the rows


def normalize(vectors: ArrayLike) -> Features:
    """Scale each row to length one."""
    rows = np.array(vectors, np.float32)
    for start in range(0, len(rows), BLOCK_ROWS):
        block = rows[start : start + BLOCK_ROWS]
        block /= np.maximum(np.linalg.norm(block, axis=-1, keepdims=True), 1e-12)
    return rows


def max_similarity(features: Features, indices: Sequence[int]) -> NDArray[np.float32]:
    """Return each row's cosine with the most similar of the rows at `indices`."""
    chosen = features[list(indices)].T
    blocks = (features[start : start + BLOCK_ROWS] for start in range(0, len(features), BLOCK_ROWS))
    return np.concatenate([(block @ chosen).max(axis=1) for block in blocks])
