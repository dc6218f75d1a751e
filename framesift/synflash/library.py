"""The user's clips and labelled pictures, from which a benchmark is made."""

import hashlib
import json
import random
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from ..errors import InputError
from ..video import find_videos

PARTS = {"all": slice(None), "tune": slice(0, None, 2), "report": slice(1, None, 2)}
CLIPS_PER_VIDEO = 3


@dataclass(frozen=True)
class Library:
    """Clips, pictures by label, captions by clip name, and really edited videos."""

    clips: list[Path]
    labels: dict[Path, str]
    captions: dict[str, str] = field(default_factory=dict)
    edited: list[Path] = field(default_factory=list)

    @classmethod
    def from_folders(
        cls,
        clips: Path,
        images: Path,
        *,
        captions: Path | None = None,
        edited: Iterable[Path] = (),
        part: str = "all",
    ) -> "Library":
        """List what a benchmark will be made from.

        Args:
            clips: A folder with three videos or more, at any depth.
            images: A folder of pictures. See `label_of` for their labels.
            captions: The clips' captions. See `read_captions`.
            edited: Really edited videos, or folders of them.
            part: "all", or one of the halves "tune" and "report", which take alternate files.

        Raises:
            InputError: The part has too few clips or no picture, or an argument is malformed.
        """
        if part not in PARTS:
            raise InputError(f"part must be one of {', '.join(PARTS)}; got {part!r}")
        library = cls(
            find_videos(clips)[PARTS[part]],
            {path: label_of(path, images) for path in find_pictures(images)[PARTS[part]]},
            read_captions(captions) if captions else {},
            videos_among(edited)[PARTS[part]],
        )
        if len(library.clips) < CLIPS_PER_VIDEO:
            raise InputError(f"{clips} gives {len(library.clips)} clips; a video needs three")
        if not library.labels:
            raise InputError(f"{images} gives no pictures")
        return library

    def digest(self) -> str:
        """Return a text that changes with the files' names and labels, wherever the folders are."""
        names = [path.name for path in (*self.clips, *self.labels, *self.edited)]
        listing = json.dumps([names, list(self.labels.values()), self.captions])
        return hashlib.sha256(listing.encode()).hexdigest()

    def draw_pictures(self, count: int, rng: random.Random) -> list[Path]:
        """Return `count` different pictures, or all of them if there are fewer."""
        return rng.sample(list(self.labels), min(count, len(self.labels)))


def find_pictures(folder: Path) -> list[Path]:
    """List the pictures that Pillow reads in a folder and below it, leaving out hidden files."""
    formats = Image.registered_extensions()
    return sorted(
        path
        for path in folder.rglob("*")
        if formats.get(path.suffix.lower()) in Image.OPEN
        and not any(name.startswith(".") for name in path.relative_to(folder).parts)
    )


def videos_among(paths: Iterable[Path]) -> list[Path]:
    """List the files given, and the videos in the folders given, in order of name."""
    videos: set[Path] = set()
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist")
        videos.update(find_videos(path) if path.is_dir() else [path])
    return sorted(videos)


def label_of(picture: Path, root: Path) -> str:
    """Read a label from the class folder or else the file name: n02123045_tabby_cat, tabby cat."""
    name = picture.stem if picture.parent == root else picture.parent.name
    return re.sub(r"^n\d{8}_", "", name).replace("_", " ")


def read_captions(path: Path) -> dict[str, str]:
    """Read a JSON list of objects, each with a "file" and a key that starts with "caption"."""
    try:
        return {
            row["file"]: value if isinstance(value, str) else value[0]
            for row in json.loads(path.read_bytes())
            for key, value in row.items()
            if key.startswith("caption") and value
        }
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        example = '[{"file": "a.mp4", "caption": "A dog runs."}]'
        raise InputError(f"{path} must hold JSON such as {example}") from error
