"""The visitor's last good upload, which stays until they have another."""

from dataclasses import dataclass
from pathlib import Path

from ..resources.storage import delete_folder, link, new_folder
from .clip import Clip


@dataclass(frozen=True)
class KeptUpload:
    """A video's file alone, without what was learnt from it, and the question that it had."""

    path: Path
    name: str  # as the visitor knows it
    identity: str  # its clip's
    question: str

    @classmethod
    def of(cls, clip: Clip, question: str, parent: Path) -> "KeptUpload":
        """Link a clip's file into a new folder under `parent`."""
        path = link(clip.path, new_folder(parent) / clip.path.name)
        return cls(path, clip.video.name, clip.identity, question)

    def delete(self) -> None:
        delete_folder(self.path.parent)
