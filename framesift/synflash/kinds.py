"""The short kinds of video, which hide flashes. The long ones are in `long/`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    """What one kind of video hides. Ranges are inclusive, and drawn from evenly."""

    family: str  # results are averaged within a family
    patterns: tuple[str, ...]  # each insert takes one of them
    frames: tuple[int, int] = (2, 7)  # that an insert lasts
    inserts: tuple[int, int] = (1, 1)
    decoys: tuple[int, int] = (0, 0)  # flashes of plain colour, which are not scored
    blackout_chance: float = 0.0  # of a black frame on each side of the insert
    at_cut: bool = False  # the insert starts exactly where a scene does


KINDS = {
    "camouflage": Kind("paper", ("camouflage",)),
    "high_saturation": Kind("paper", ("high_saturation",)),
    "curtain": Kind("paper", ("curtain",), blackout_chance=0.25),
    "pip": Kind("paper", ("pip",)),
    "single_frame": Kind("harder", ("cut",), frames=(1, 1)),
    "small_inset": Kind("harder", ("small_inset",)),
    "text": Kind("harder", ("text",)),
    "decoys": Kind("harder", ("cut", "pip"), decoys=(4, 8)),
    "several": Kind("harder", ("camouflage", "curtain", "pip"), inserts=(3, 5)),
    "ghost": Kind("extra", ("ghost",)),
    "moving_inset": Kind("extra", ("moving_inset",)),
    "at_cut": Kind("extra", ("cut",), at_cut=True),
}
