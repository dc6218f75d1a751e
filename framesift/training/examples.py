"""A folder of videos and their captions, made ready for training."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..analysis import Video
from ..backbones import Embedder, Features
from ..errors import InputError
from ..files import replacing
from ..selection import select
from ..selectors.scores import candidate_frames
from ..video import Indices, find_videos
from ..vlm import Model, caption
from .settings import Settings


@dataclass(frozen=True)
class Source:
    """A video file, with the caption in the text file of the same name if there is one."""

    name: str
    path: Path
    caption: str | None

    @property
    def key(self) -> str:
        """Changes with the caption or the file's size, so that no stale work is resumed."""
        facts = self.name, self.path.stat().st_size, self.caption
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class Example:
    """A video's candidate frames, their frozen embeddings, and its caption."""

    video: Video
    candidates: Indices
    embeddings: Features
    caption: str
    caption_model: str | None = None  # set if a model wrote the caption here


def find_sources(folder: Path) -> list[Source]:
    """List a folder's videos. Each is opened, so that a bad one is named before any model loads."""
    paths = find_videos(folder) if folder.is_dir() else []
    if len(paths) < 2:
        raise InputError(f"{folder} must be a folder of two videos or more; it has {len(paths)}")
    for path in paths:
        Video(path)
    texts = {str(file).casefold(): file for file in folder.rglob("*.[tT][xX][tT]")}
    return [Source(p.relative_to(folder).as_posix(), p, _caption_of(p, texts)) for p in paths]


def _caption_of(video: Path, texts: dict[str, Path]) -> str | None:
    """Read walk.txt or walk.mp4.txt. Letter case counts only where two files differ by it."""
    names = video.with_suffix(".txt"), Path(f"{video}.txt")
    candidates = *names, *(texts.get(str(name).casefold()) for name in names)
    if (file := next((each for each in candidates if each and each.is_file()), None)) is None:
        return None
    try:
        return " ".join(file.read_text(encoding="utf-8-sig").split()) or None
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8 text; save it as UTF-8") from error


def prepare(
    source: Source,
    settings: Settings,
    embedder: Embedder,
    writer: Callable[[], Model],
    written: Path,
) -> Example:
    """Embed a video's candidates. If it has no caption, `writer` writes one into `written`."""
    video = Video(source.path, embedder=embedder)
    candidates = candidate_frames(video.timeline, settings.frames, settings.fps)
    embeddings = video.features(settings.backbone, candidates)
    if source.caption:
        return Example(video, candidates, embeddings, source.caption)

    file = written / f"{source.key}.json"
    if not file.exists():
        picks = select(video, k=settings.frames, sampler="uniform")
        answer = caption(picks, "detailed", model=writer())
        if not answer.text:
            raise InputError(f"{answer.model} wrote no caption for {source.name}; give it one")
        record = {"video": source.name, "caption": answer.text, "written_by_model": answer.model}
        written.mkdir(exist_ok=True)
        with replacing(file) as partial:
            partial.write_text(json.dumps(record) + "\n", encoding="utf-8")
    record = json.loads(file.read_bytes())
    return Example(video, candidates, embeddings, record["caption"], record["written_by_model"])
