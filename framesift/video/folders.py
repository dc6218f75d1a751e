"""Finding the videos in a folder."""

from pathlib import Path

from .webp import is_animated_webp

VIDEO_SUFFIXES = frozenset(
    ".264 .265 .360 .3g2 .3gp .apng .asf .avi .dav .divx .dv .f4v .flv .gif .h264 .h265 .hevc "  # noqa: SIM905
    ".insv .ivf .m2t .m2ts .m2v .m4v .mjpeg .mjpg .mkv .mod .mov .mp4 .mpeg .mpg .mts .mxf .nut "
    ".ogm .ogv .qt .rm .rmvb .ts .vob .webm .wmv .wtv .y4m".split()
)
PICTURE_SUFFIXES = frozenset(
    ".avif .bmp .dpx .exr .heic .jfif .jpeg .jpg .png .tga .tif .tiff .webp".split()  # noqa: SIM905
)
WHAT_IT_TAKES = "framesift takes a video file or, in Python, pictures as Video(frames, times=...)"


def find_videos(folder: Path) -> list[Path]:
    """List the videos in a folder and below it, by suffix, leaving out hidden files."""
    return sorted(
        path
        for path in folder.rglob("*")
        if _looks_like_video(path)
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
    )


def why_no_videos(folder: Path) -> str:
    """Say, for a user, why `find_videos` found nothing in a folder."""
    if any(path.suffix.lower() in PICTURE_SUFFIXES for path in folder.rglob("*")):
        return f"the folder holds no videos, only pictures; {WHAT_IT_TAKES}"
    return "the folder holds no videos"


def _looks_like_video(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix == ".webp":  # most are still pictures
        return is_animated_webp(path)
    return suffix in VIDEO_SUFFIXES
