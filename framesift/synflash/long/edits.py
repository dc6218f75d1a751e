"""The kinds that are made of real scenes: a plain edit, and edits with inserts or flashes."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from ...video import Pixels, Timeline, VideoFile
from ..kinds import KINDS, Kind
from ..library import Library
from ..patterns import Rect
from ..planned import PlannedVideo, steady_timeline
from ..script import Script, describe_scenes
from .footage import Footage, Shot, cropped_to_fill
from .timing import FPS, SIZE, draw_count, uneven_spans

EDIT_SCENES = (16, 24)
SHORTEST_EDIT_SCENE_FRAMES = 2 * FPS
BACKGROUND_SCENES = (9, 13)
SHORTEST_BACKGROUND_SCENE_FRAMES = 8 * FPS  # longer than any insert
SPARE_SHOTS = 6  # drawn beyond those needed, so that long scenes can find long shots
GREATEST_SLOWING = 4  # unless no shot that is left is long enough
LINGERING_INSERTS = (5, 8)
LINGERING = [
    Kind("everyday", (pattern,), frames=(1 * FPS, 5 * FPS))
    for pattern in ("cut", "pip", "cut", "small_inset", "pip", "cut")
]
FLASHES = [
    KINDS[name]
    for name in ("camouflage", "curtain", "pip", "single_frame", "small_inset", "text", "decoys")
]


@dataclass(frozen=True)
class FullFrameScene:
    """The frames of a long video that one shot of a clip fills, from edge to edge."""

    clip: VideoFile
    frames: range
    region: Rect = (0, 0, *SIZE)


def edit(footage: Footage, frames: int, rng: random.Random) -> PlannedVideo:
    """Real scenes of very uneven length, each of them scored."""
    count = draw_count(EDIT_SCENES, frames, rng)
    scenes, pictures = _join_shots(footage, frames, count, SHORTEST_EDIT_SCENE_FRAMES, rng)
    timeline = steady_timeline(frames, FPS)
    described = describe_scenes(scenes, timeline)
    spans = [scene["seconds"] for scene in described]
    truth = {"things": len(scenes), "events": spans, "clear_events": spans, "scenes": described}
    return PlannedVideo(timeline, SIZE, truth, pictures)


def lingering(footage: Footage, frames: int, rng: random.Random) -> PlannedVideo:
    """Pictures that stay for 1 to 5 s over real scenes."""
    count = draw_count(LINGERING_INSERTS, frames, rng)
    kinds = [LINGERING[number % len(LINGERING)] for number in range(count)]
    return _inserts_over_shots(kinds, footage, frames, rng)


def long_flashes(footage: Footage, frames: int, rng: random.Random) -> PlannedVideo:
    """One flash of each of seven short kinds, over real scenes."""
    return _inserts_over_shots(FLASHES, footage, frames, rng)


def edited_flashes(footage: Footage, number: int, rng: random.Random) -> PlannedVideo:
    """The same flashes in a really edited video, which keeps its own times."""
    video, shots = footage.edited(number)
    scenes = [FullFrameScene(video, frames) for frames in shots]
    pictures = (cropped_to_fill(frame, SIZE) for frame in video.frames())
    return _with_inserts(FLASHES, scenes, pictures, video.timeline, footage.library, rng)


def _inserts_over_shots(
    kinds: Sequence[Kind], footage: Footage, frames: int, rng: random.Random
) -> PlannedVideo:
    count = draw_count(BACKGROUND_SCENES, frames, rng)
    scenes, pictures = _join_shots(footage, frames, count, SHORTEST_BACKGROUND_SCENE_FRAMES, rng)
    return _with_inserts(
        kinds, scenes, pictures, steady_timeline(frames, FPS), footage.library, rng
    )


def _join_shots(
    footage: Footage, frames: int, count: int, shortest: int, rng: random.Random
) -> tuple[list[FullFrameScene], Iterator[Pixels]]:
    """Fill `frames` with up to `count` scenes, each from a clip of its own."""
    unused = footage.draw_shots(count + SPARE_SHOTS, rng)
    spans = uneven_spans(frames, min(count, len(unused), frames // shortest), shortest, rng)
    shots: dict[range, Shot] = {}
    for span in sorted(spans, key=len, reverse=True):
        fitting = [shot for shot in unused if shot.seconds * GREATEST_SLOWING >= len(span) / FPS]
        shots[span] = rng.choice(fitting) if fitting else max(unused, key=lambda s: s.seconds)
        unused.remove(shots[span])
    scenes = [FullFrameScene(shots[span].clip, span) for span in spans]
    return scenes, chain.from_iterable(shots[span].play(len(span), FPS, SIZE) for span in spans)


def _with_inserts(
    kinds: Sequence[Kind],
    scenes: Sequence[FullFrameScene],
    background: Iterator[Pixels],
    timeline: Timeline,
    library: Library,
    rng: random.Random,
) -> PlannedVideo:
    """Add an insert of each kind, each with a picture of its own while the pictures last."""
    script = Script(scenes, rng)
    for kind, picture in zip(kinds, library.draw_pictures(len(kinds), rng), strict=False):
        script.add_insert(kind, picture, library.labels[picture])
        script.add_decoys(kind)
    truth = {"things": len(scenes) + len(script.inserts), **script.truth(timeline, SIZE)}
    return PlannedVideo(timeline, SIZE, truth, script.paint(background, seed=""))
