"""A folder of videos and their captions, made ready for training."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..analysis import Video
from ..backbones import Features
from ..errors import InputError
from ..files import atomic_write
from ..fingerprint import fingerprint
from ..runs.features import cached_features
from ..selection import select
from ..selectors.scores import candidate_frames
from ..text import caseless
from ..video import Indices, find_videos
from ..vlm import Model, caption
from .frozen import caching_embedder
from .settings import TrainingConfig


@dataclass(frozen=True)
class CaptionedVideo:
    """A video file, with the caption in the text file of the same name if there is one."""

    name: str
    path: Path
    caption: str | None

    @property
    def key(self) -> str:
        """Changes with the caption or the file, so that no stale work is resumed."""
        facts = self.name, fingerprint(self.path), self.caption
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class TrainingExample:
    """A video's candidate frames, their frozen embeddings, and its caption."""

    video: Video
    candidates: Indices
    embeddings: Features
    caption: str
    caption_model: str | None = None  # set if a model wrote the caption here


def find_captioned_videos(folder: Path) -> list[CaptionedVideo]:
    """List the videos in and below a folder, with their captions.

    Raises:
        InputError: There are fewer than two, or a caption is not UTF-8.
        VideoError: One cannot be opened, which is best known before any model loads.
    """
    paths = find_videos(folder) if folder.is_dir() else []
    if len(paths) < 2:
        raise InputError(f"{folder} must be a folder of two videos or more; it has {len(paths)}")
    for path in paths:
        Video(path)
    texts = {caseless(str(file)): file for file in folder.rglob("*.[tT][xX][tT]")}
    return [
        CaptionedVideo(p.relative_to(folder).as_posix(), p, _caption_of(p, texts)) for p in paths
    ]


def _caption_of(video: Path, texts: dict[str, Path]) -> str | None:
    """Read walk.txt or walk.mp4.txt. Letter case counts only where two files differ by it."""
    names = video.with_suffix(".txt"), Path(f"{video}.txt")
    candidates = *names, *(texts.get(caseless(str(name))) for name in names)
    file = next((each for each in candidates if each and each.is_file()), None)
    if file is None:
        return None
    try:
        return " ".join(file.read_text(encoding="utf-8-sig").split()) or None
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8 text; save it as UTF-8") from error


def prepare(
    source: CaptionedVideo,
    settings: TrainingConfig,
    writer: Callable[[], Model],
    features: Path,
    captions: Path,
) -> TrainingExample:
    """Embed a video's candidate frames, and have its caption written if it has none.

    Args:
        source: The video.
        settings: They name the backbone and the candidates.
        writer: Returns the model that writes captions. It is called only when one is needed.
        features: The disk cache of features.
        captions: The folder in which written captions are kept.
    """
    video = Video(source.path, embedder=caching_embedder(features, settings.backbone))
    candidates = candidate_frames(video.timeline, settings.frames, settings.fps)
    with cached_features(features, video, settings.backbone):
        embeddings = video.features(settings.backbone, candidates)
    if source.caption:
        return TrainingExample(video, candidates, embeddings, source.caption)

    file = captions / f"{source.key}.json"
    if not file.exists():
        picks = select(video, k=settings.frames, sampler="uniform")
        answer = caption(picks, "detailed", model=writer())
        if not answer.text:
            raise InputError(f"{answer.model} wrote no caption for {source.name}; give it one")
        record = {"video": source.name, "caption": answer.text, "written_by_model": answer.model}
        captions.mkdir(exist_ok=True)
        with atomic_write(file) as partial:
            partial.write_text(json.dumps(record) + "\n", encoding="utf-8")
    record = json.loads(file.read_bytes())
    return TrainingExample(
        video, candidates, embeddings, record["caption"], record["written_by_model"]
    )
