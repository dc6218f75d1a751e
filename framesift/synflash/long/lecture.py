"""A lecture: slides on one template that differ only in their text, and a moving speaker."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ...video import Pixels, Size
from ..patterns import Rect, box_of
from ..planned import PlannedVideo, steady_timeline
from ..script import span_seconds
from .footage import Footage, Shot
from .timing import FPS, SIZE, draw_count, uneven_spans, wander

SLIDES = (13, 20)
SHORTEST_SLIDE_FRAMES = 3 * FPS
BULLETS = (2, 5)
MARGIN = 14
TITLE_HEIGHT = 42
SPEAKER_AUDITIONS = 10
SWAY_PIXELS = 8
SWAY_PERIODS = (1.5, 7.0)
PALETTES = (  # paper, ink, accent
    ("#ffffff", "#202020", "#1f4e9c"),
    ("#fbf6e9", "#3a3226", "#9c2f1f"),
    ("#eef1f4", "#39424e", "#0f766e"),
    ("#14213d", "#e5e5e5", "#fca311"),
    ("#1b1b1b", "#d8d8d8", "#6cc5f0"),
    ("#23433a", "#f1f1e6", "#f2e394"),
)
VOCABULARY = """
    a analysis and answer average balance between bound case cause change choice cost curve cycle
    data demand design distance early effect energy error estimate evidence example factor field
    first flow for force from function general growth heat history how in input large law layer
    limit linear local loss market mass measure memory method model motion network noise of on
    open order output pattern phase power pressure price problem process proof question random
    rate result review risk rule sample scale second signal simple small source space speed stable
    state step structure summary supply system test the theory time to total under value wave why
"""


@dataclass(frozen=True)
class Template:
    """What all the slides of one lecture share."""

    paper: str
    ink: str
    accent: str
    has_title_bar: bool  # or else a rule under the title
    text_pixels: int
    text_left: int
    text_right: int
    speaker: Rect

    @classmethod
    def draw(cls, rng: random.Random) -> "Template":
        width, height = SIZE
        speaker_width = round(rng.uniform(0.2, 0.3) * width)
        is_in_corner = rng.random() < 0.7  # or else it fills one side
        speaker_height = speaker_width * 3 // 4 if is_in_corner else height
        top = rng.choice([0, height - speaker_height])
        if rng.random() < 0.7:
            left = width - speaker_width
            text_edges = MARGIN, left - MARGIN
        else:
            left = 0
            text_edges = speaker_width + MARGIN, width - MARGIN
        speaker = left, top, left + speaker_width, top + speaker_height
        has_title_bar = rng.random() < 0.5
        return cls(*rng.choice(PALETTES), has_title_bar, rng.randint(11, 15), *text_edges, speaker)

    def slide(self, title: str, bullets: Sequence[str]) -> Pixels:
        image = Image.new("RGB", SIZE, self.paper)
        pen = ImageDraw.Draw(image)
        bar_top = 0 if self.has_title_bar else TITLE_HEIGHT - 1
        pen.rectangle((0, bar_top, SIZE[0], TITLE_HEIGHT), self.accent)
        title_colour = self.paper if self.has_title_bar else self.accent
        self._write(pen, title, TITLE_HEIGHT // 2, self.text_pixels + 5, title_colour)
        for number, bullet in enumerate(bullets, 1):
            middle = TITLE_HEIGHT + 2 * self.text_pixels * number
            self._write(pen, f"- {bullet}", middle, self.text_pixels, self.ink)
        return np.asarray(image)

    def _write(
        self, pen: ImageDraw.ImageDraw, line: str, middle: int, pixels: int, colour: str
    ) -> None:
        """Write as many of a line's words as fit beside the speaker."""
        font = ImageFont.load_default(pixels)
        while font.getlength(line) > self.text_right - self.text_left:
            line = line.rpartition(" ")[0]
        pen.text((self.text_left, middle), line, colour, font, anchor="lm")


def lecture(footage: Footage, frames: int, rng: random.Random) -> PlannedVideo:
    """Slides of very uneven length, each of them scored."""
    template = Template.draw(rng)
    speaker = max(footage.draw_shots(SPEAKER_AUDITIONS, rng), key=lambda shot: shot.subject_motion)
    spans = uneven_spans(frames, draw_count(SLIDES, frames, rng), SHORTEST_SLIDE_FRAMES, rng)
    titles = [_phrase(rng.randint(2, 3), rng) for _ in spans]
    bullets = [
        [_phrase(rng.randint(3, 7), rng) for _ in range(rng.randint(*BULLETS))] for _ in spans
    ]
    timeline = steady_timeline(frames, FPS)
    events = [span_seconds(span, timeline) for span in spans]
    left, top, right, bottom = template.speaker
    truth = {
        "things": len(spans),
        "events": events,
        "clear_events": events,
        "slides": [{"label": title} for title in titles],
        "speaker": {"clip": speaker.clip.name, "box": box_of(template.speaker, SIZE)},
    }

    def pictures() -> Iterator[Pixels]:
        speaking = _swaying(speaker, frames, (right - left, bottom - top), rng)
        for span, title, lines in zip(spans, titles, bullets, strict=True):
            slide = template.slide(title, lines)
            for _ in span:
                picture = slide.copy()
                picture[top:bottom, left:right] = next(speaking)
                yield picture

    return PlannedVideo(timeline, SIZE, truth, pictures())


def _phrase(words: int, rng: random.Random) -> str:
    return " ".join(rng.sample(VOCABULARY.split(), words)).capitalize()


def _swaying(shot: Shot, frames: int, size: Size, rng: random.Random) -> Iterator[Pixels]:
    """Play a shot through a window that sways, since slowed to a lecture's length it is still."""
    roomy = size[0] + 2 * SWAY_PIXELS, size[1] + 2 * SWAY_PIXELS
    xs = roomy[0] / 2 + SWAY_PIXELS * wander(frames, SWAY_PERIODS, rng)
    ys = roomy[1] / 2 + SWAY_PIXELS / 2 * wander(frames, SWAY_PERIODS, rng)
    for picture, x, y in zip(shot.play(frames, FPS, roomy), xs, ys, strict=True):
        yield np.asarray(cv2.getRectSubPix(picture, size, (x, y)), np.uint8)
