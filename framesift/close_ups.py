"""The pictures that a model gets for some picks: whole frames, then close-ups of their events.

A close-up takes its frame's place and has its frame's size. So it costs no more tokens, whether a
model pays by area or by the image, and only its few words add to the prompt.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image

from .analysis import Box, Video
from .analysis.events.jumps import LONGEST_SECONDS
from .errors import InputError
from .selectors import Event, Pick
from .video import Size, fit_area

REVISION = 1  # raise it when the same picks give other pictures or words than they did

LONGEST_SIDE = 0.7  # of a box, as a share of the frame's; a longer one could hardly be enlarged
MARGIN = 0.05  # on each side of a box, as a share of its longer side

# The notes may add a tenth to the prompt, by the cheapest rates of Qwen and SmolVLM2.
NOTES_SHARE = 0.1
PIXELS_PER_TOKEN = 32 * 32
MOST_IMAGE_TOKENS = 64
LABEL_TOKENS = 8
NOTE_TOKENS = 18  # at most


@dataclass(frozen=True)
class PromptFrames:
    """Pictures in the order in which a model gets them, each with its time and its note or ""."""

    images: list[Image.Image]
    times: list[float]
    notes: list[str]


def plan_close_ups(picks: Sequence[Pick]) -> dict[int, Event]:
    """Return the events that a model is pointed to, by frame. The one that matters most is last.

    That is a sure event before a doubtful one, and then the briefest. A doubtful event that
    lingers is left out, since it is usually mere motion.
    """
    ranked = [
        (pick.role == "event", -_seconds(pick.event), pick.index, pick.event)
        for pick in picks
        if pick.event and (pick.role == "event" or _seconds(pick.event) <= LONGEST_SECONDS)
    ]
    return {index: event for *_, index, event in sorted(ranked, key=lambda entry: entry[:3])}


def read_frames(
    video: Video, selections: Sequence[Sequence[Pick]], max_pixels: int, *, close_ups: bool
) -> list[PromptFrames]:
    """Return what a model gets for each of several selections, which share their decoding.

    Args:
        video: What they were picked from.
        selections: The picks of each, in display order.
        max_pixels: The area that larger pictures are scaled down to.
        close_ups: If false, the pictures are the whole frames in display order, with no notes.

    Raises:
        InputError: `max_pixels` is less than 1.
        VideoError: The frames can no longer be read.
    """
    if max_pixels < 1:
        raise InputError(f"max_pixels must be at least 1, not {max_pixels}")
    plans = [plan_close_ups(picks) if close_ups else {} for picks in selections]
    orders = [
        [*(pick.index for pick in picks if pick.index not in plan), *plan]
        for picks, plan in zip(selections, plans, strict=True)
    ]
    views = [
        [(index, enlarged_box(plan.get(index))) for index in order]
        for order, plan in zip(orders, plans, strict=True)
    ]
    pictures = draw_views(video, {view for row in views for view in row}, max_pixels)

    frames = []
    for picks, order, plan, row in zip(selections, orders, plans, views, strict=True):
        images = [pictures[view] for view in row]
        times = video.timeline.times[order].tolist()
        # A doubtful event may be no event at all, so it is described only if it is the best.
        sure = sum(pick.role == "event" for pick in picks)
        described = list(plan.values())[-max(sure, 1) :]
        frames.append(PromptFrames(images, times, _notes(described, images)))
    return frames


def enlarged_box(event: Event | None) -> Box | None:
    """Return the part of a frame that is enlarged. An event that fills most of it has none."""
    if event is None:
        return None
    left, top, right, bottom = event.box
    return event.box if max(right - left, bottom - top) <= LONGEST_SIDE else None


def draw_close_up(frame: Image.Image, box: Box, size: Size) -> Image.Image:
    """Enlarge a box of a full-size frame to `size`, with as much around it as fills that shape."""
    left, top, right, bottom = box
    margins = 2 * MARGIN * max((right - left) * frame.width, (bottom - top) * frame.height)
    share = max(right - left + margins / frame.width, bottom - top + margins / frame.height)
    x0, x1 = _centred((left + right) / 2, share, frame.width)
    y0, y1 = _centred((top + bottom) / 2, share, frame.height)
    return frame.resize(size, Image.Resampling.BICUBIC, box=(x0, y0, x1, y1))


def describe(event: Event) -> str:
    """Say how long an event lasts and where, and nothing of what it is."""
    seconds = _seconds(event)
    duration = f"{max(seconds, 0.1):.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    if enlarged_box(event) is None:
        return f"This appears for {duration}:"
    return f"Close-up of what appears at the {_place(event.box)} for {duration}:"


def draw_views(
    video: Video, views: set[tuple[int, Box | None]], max_pixels: int
) -> dict[tuple[int, Box | None], Image.Image]:
    """Draw each frame whole, or with its box enlarged. One full-size frame is held at a time."""
    whole = [index for index, box in views if box is None]
    enlarged = [(index, box) for index, box in views if box]
    pictures: dict[tuple[int, Box | None], Image.Image] = {}
    if whole:
        for index, image in video.iter_images(whole, max_pixels=max_pixels):
            pictures[index, None] = image
    if enlarged:
        for index, frame in video.iter_images([index for index, _ in enlarged]):
            for box in (box for other, box in enlarged if other == index):
                pictures[index, box] = draw_close_up(frame, box, fit_area(frame.size, max_pixels))
    return pictures


def _notes(events: Sequence[Event], images: Sequence[Image.Image]) -> list[str]:
    """Describe the last pictures, as many as the prompt can afford.

    Six large frames cost at least 6 x (64 + 8) = 432 tokens. A tenth of that pays for two notes.
    """
    tokens = sum(
        min(image.width * image.height // PIXELS_PER_TOKEN, MOST_IMAGE_TOKENS) + LABEL_TOKENS
        for image in images
    )
    count = min(len(events), int(NOTES_SHARE * tokens / NOTE_TOKENS))
    return [""] * (len(images) - count) + [describe(e) for e in events[len(events) - count :]]


def _centred(middle: float, share: float, side: int) -> tuple[float, float]:
    """Return a span about a point, moved to fit: 0.4 of 100 pixels about 0.9 is 60 to 100."""
    start = min(max(middle - share / 2, 0), max(1 - share, 0))
    return start * side, min(start + share, 1) * side


def _place(box: Box) -> str:
    """Name the ninth of the picture that holds a box's middle."""
    left, top, right, bottom = box
    row = ("top", "", "bottom")[min(int(1.5 * (top + bottom)), 2)]
    column = ("left", "", "right")[min(int(1.5 * (left + right)), 2)]
    return f"{row} {column}".strip() or "centre"


def _seconds(event: Event) -> float:
    return round(event.end_seconds - event.start_seconds, 6)
