"""How much the server accepts. docs/limits.md says why each default is what it is."""

import math
from collections.abc import Collection
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

from PIL import Image

from ... import video
from ...environment import int_setting
from ...errors import InputError

MB = 2**20
LONGEST_HIDDEN_TEXT = 60  # in characters
PICTURE_FORMATS = "JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF"  # Pillow runs EPS as code


@dataclass(frozen=True)
class ServerLimits:
    """The operator sets `upload_mb` with FRAMESIFT_LIMIT_UPLOAD_MB, and so on.

    Each `check_` method raises an InputError that names the limit.
    """

    upload_mb: int = 8192
    minutes: int = 180
    frames: int = 650_000
    megapixels: int = 36
    picture_megapixels: int = 80
    k: int = 256
    question_characters: int = 2000
    keep_minutes: int = 60
    memory_mb: int = 8192
    disk_mb: int = 32_768

    @classmethod
    def from_environment(cls) -> Self:
        """Read the operator's settings. Raises an InputError if one is not a whole number."""

        def given(name: str) -> int:
            return int_setting(f"FRAMESIFT_LIMIT_{name.upper()}", getattr(cls, name))

        return cls(**{field.name: given(field.name) for field in fields(cls)})

    @property
    def for_video(self) -> video.VideoLimits:
        """Those that the video's reader enforces."""
        return video.VideoLimits(
            max_seconds=self.minutes * 60,
            max_pixels=self.megapixels * 10**6,
            max_frames=self.frames,
        )

    def check_k(self, frames: int) -> None:
        if frames > self.k:
            raise InputError(
                f"That is {frames:,} frames, over the limit of {self.k:,}. "
                "Lower the number, or use the framesift command."
            )

    def check_question(self, text: str) -> None:
        if len(text) > self.question_characters:
            raise InputError(
                f"That is {len(text):,} characters, over the limit of "
                f"{self.question_characters:,} for a question."
            )

    def check_picture(self, path: Path) -> None:
        if picture_pixels(path) > self.picture_megapixels * 10**6:
            raise InputError(
                f"The picture is over the limit of {self.picture_megapixels:,} megapixels."
            )


def picture_pixels(path: Path) -> float:
    """Read a picture's area from its header. It is infinite if Pillow finds it too large to open.

    Raises:
        InputError: The file is not in one of `PICTURE_FORMATS`.
    """
    try:
        with Image.open(path, formats=PICTURE_FORMATS) as picture:
            return picture.width * picture.height
    except Image.DecompressionBombError:
        return math.inf
    except (OSError, ValueError) as error:  # Pillow raises either for a bad header
        raise InputError(f"The picture must be one of {', '.join(PICTURE_FORMATS)}.") from error


def require_listed(name: str, value: object, listed: Collection[str]) -> None:
    """Raise an InputError unless the argument `name` has a value that is on the list.

    The library loads any model that it is given the name of. The page must not.
    """
    if not isinstance(value, str) or value not in listed:
        raise InputError(f"{name} must be one of {', '.join(listed)}; got {value!r}")
