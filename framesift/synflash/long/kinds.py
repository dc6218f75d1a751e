"""The long kinds, by name."""

import random

from ..planned import PlannedVideo
from .edits import edit, edited_flashes, lingering, long_flashes
from .fixed_camera import fixed_camera
from .footage import Footage
from .lecture import lecture
from .timing import FPS

LONG_KINDS = {  # and their families
    "lecture": "everyday",
    "edit": "everyday",
    "fixed_camera": "everyday",
    "lingering": "everyday",
    "long_flashes": "long flashes",
    "edited_flashes": "long flashes",
}
MINUTES = (5, 5, 6, 5, 10, 5, 7, 5, 8, 20)  # by a video's number, in turn


def draw_long_video(kind: str, number: int, footage: Footage, rng: random.Random) -> PlannedVideo:
    """Plan the video with this number among those of its kind."""
    if kind == "edited_flashes":  # as long as its footage
        return edited_flashes(footage, number, rng)
    draw = {
        "lecture": lecture,
        "edit": edit,
        "fixed_camera": fixed_camera,
        "lingering": lingering,
        "long_flashes": long_flashes,
    }[kind]
    minutes = MINUTES[number % len(MINUTES)]
    return draw(footage, round(minutes * 60 * FPS), rng)
