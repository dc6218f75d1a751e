"""Draw docs/sift.png: the outline of a made-up video, and Sift's picks from it.

python -m tools.sift_figure
"""

from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

import framesift

FPS, SECONDS, SIZE = 10, 120, (256, 144)
OUT = Path(__file__).parent.parent / "docs" / "sift.png"
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#7f7f7f"


def slide(*lines):
    page = np.full((SIZE[1], SIZE[0], 3), 245, np.uint8)
    page[:14] = 30, 60, 140
    for number, line in enumerate(lines):
        cv2.putText(page, line, (16, 46 + 30 * number), 0, 0.7, (30, 30, 30), 2, cv2.LINE_AA)
    return page


def street(seconds):
    """Return a street in drifting light, which somebody crosses from 92 s to 95 s."""
    picture = np.full((SIZE[1], SIZE[0], 3), (150, 190, 230), np.uint8)
    picture[100:] = 120
    for left, top in (20, 40), (90, 25), (180, 55):
        picture[top:100, left : left + 50] = 190, 150, 120
        picture[top + 10 : top + 24, left + 10 : left + 40] = 70
    if 92 <= seconds < 95:
        middle = int(20 + 72 * (seconds - 92))
        cv2.ellipse(picture, (middle, 112), (8, 20), 0, 0, 360, (200, 30, 30), -1)
        cv2.circle(picture, (middle, 86), 7, (60, 40, 30), -1)
    return cv2.convertScaleAbs(picture, alpha=1 + 0.1 * np.sin(seconds / 8))


def frame_at(seconds):
    if seconds >= 60:
        return street(seconds)
    if 30 <= seconds < 34:
        return slide("Results", "- up by a third")
    if seconds >= 34:
        return slide("Questions?")
    page = slide("Plan", "- measure first", "- then build")
    if 12 <= seconds < 12.2:
        cv2.circle(page, (212, 40), 20, (240, 160, 0), -1)
    return page


def main():
    times = np.arange(FPS * SECONDS) / FPS
    video = framesift.Video([frame_at(seconds) for seconds in times], times=times)
    picks = framesift.select(video, max_k=16)
    outline = video.outline()

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    upper, lower = figure.subfigures(2, height_ratios=[1.1, 1])
    axes = upper.subplots()
    starts = times[outline.shot_starts]
    axes.barh(3, outline.shot_seconds, 0.6, starts, color="#d9e8f3", edgecolor=BLUE)
    for event in filter(lambda event: event.is_clear, outline.events):
        axes.barh(
            2,
            max(times[event.last] - times[event.first], 0.4),
            0.6,
            times[event.first],
            color=ORANGE,
        )
    even = framesift.select(video, k=len(picks), sampler="uniform").times
    axes.plot(picks.times, [1] * len(picks), "v", color=BLUE, markersize=9)
    axes.plot(even, [0] * len(even), "v", color=GREY, markersize=9)
    axes.set(xlim=(0, SECONDS), ylim=(-0.6, 3.6), xlabel="Seconds")
    axes.set_yticks(range(4), ["Even picks", "Sift's picks", "Events", "Shots"])
    axes.spines[["top", "right"]].set_visible(False)

    panels = lower.subplots(1, len(picks))
    for panel, pick, image in zip(panels, picks.picks, picks.images(), strict=True):
        panel.imshow(image, extent=(0, 1, 1, 0), aspect=SIZE[1] / SIZE[0])
        panel.set(xticks=[], yticks=[], xlabel=f"{times[pick.index]:.1f} s\n{pick.reason}")
        if pick.event:
            left, top, right, bottom = pick.event.box
            panel.add_patch(
                Rectangle((left, top), right - left, bottom - top, fill=False, color=ORANGE)
            )
    figure.savefig(OUT, dpi=110)


if __name__ == "__main__":
    main()
