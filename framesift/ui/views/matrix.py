"""The similarity matrix of the InfoShot paper's Fig. 5, as a picture."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ...selection import Selection
from ...video import Indices

MOST_CELLS = 360


@dataclass(frozen=True)
class Matrix:
    """The picture, and what its key needs to say."""

    path: Path
    backbone: str
    lowest: float  # the similarity that the darkest colour stands for


def draw_matrix(selection: Selection, backbone: str, folder: Path) -> Matrix:
    """Draw how alike every two moments of a selection's video are.

    Args:
        selection: Its picks are among the moments compared.
        backbone: What judges likeness.
        folder: Where to write the picture.
    """
    features = selection.video.features(backbone, _frame_of_each_cell(selection))
    similarity = features @ features.T
    lowest = min(float(similarity.min()), 0.99)  # a still video's rounding errors are no pattern
    levels = np.clip((similarity - lowest) / (1 - lowest) * 255, 0, 255).astype(np.uint8)
    _, png = cv2.imencode(".png", cv2.applyColorMap(levels, cv2.COLORMAP_VIRIDIS))
    path = folder / "matrix.png"
    path.write_bytes(png.data)
    return Matrix(path, backbone, lowest)


def _frame_of_each_cell(selection: Selection) -> Indices:
    """Cut the video into cells of equal time, so that the axes match the timeline's.

    A cell shows its middle frame, unless it holds a pick: a brief event could fall between two
    middles. With 4 cells in 8 s and a pick at 2.2 s, they show 1, 2.2, 5 and 7 s.
    """
    timeline = selection.video.timeline
    cells = min(MOST_CELLS, len(timeline))
    frames = timeline.frame_at((np.arange(cells) + 0.5) * timeline.duration / cells)
    picked_cells = (np.array(selection.times) / timeline.duration * cells + 1e-6).astype(int)
    frames[np.minimum(picked_cells, cells - 1)] = selection.indices
    return frames
