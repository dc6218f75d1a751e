"""The similarity matrix of the InfoShot paper's Fig. 5, as a picture."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ..selection import Selection

MOST_CELLS = 360


@dataclass(frozen=True)
class Matrix:
    path: Path
    backbone: str
    lowest: float  # the similarity that the darkest colour stands for


def draw_matrix(selection: Selection, backbone: str, path: Path) -> Matrix:
    """Compare moments that are evenly spaced in time, so that the axes match the timeline's."""
    timeline = selection.video.timeline
    cells = min(MOST_CELLS, len(timeline))
    frames = timeline.frame_at((np.arange(cells) + 0.5) * timeline.duration / cells)
    # A pick stands for its cell. Otherwise a brief event could fall between two cells.
    places = (np.array(selection.times) / timeline.duration * cells + 1e-6).astype(int)
    frames[np.minimum(places, cells - 1)] = selection.indices
    features = selection.video.features(backbone, frames)
    similarity = features @ features.T
    lowest = min(float(similarity.min()), 0.99)  # a still video's rounding errors are no pattern
    levels = np.clip((similarity - lowest) / (1 - lowest) * 255, 0, 255).astype(np.uint8)
    path.write_bytes(cv2.imencode(".png", cv2.applyColorMap(levels, cv2.COLORMAP_VIRIDIS))[1].data)
    return Matrix(path, backbone, lowest)
