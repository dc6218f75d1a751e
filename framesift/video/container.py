"""Opening a file safely, and saying why when it cannot be opened."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from ..errors import VideoError
from .decoder import Decoder, decoder_options
from .limits import Limits

# Formats that hold their own pictures. Playlists (concat, hls, dash) name other files or
# addresses, and nothing but leaving them off this list stops FFmpeg from following them.
VIDEO_FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,asf,flv,live_flv,gif,apng,ogg,mxf,gxf,lxf,nut,dv,rm,ivr,wtv,swf,"
    "ivf,yuv4mpegpipe,h261,h263,h264,hevc,vvc,av1,obu,m4v,mpegvideo,mjpeg,mpjpeg,vc1,dirac,dnxhd,"
    "apv,cavsvideo,avs2,avs3,dhav,hxvs,ifv,nsv,nuv,cine,ser,bink,smk,flic,roq,pmp,ty"
)
SOUND_FORMATS = "mp3,wav,flac,aac,aiff"  # opened only to say that they hold no video

VIDEO_SUFFIXES = frozenset(
    ".264 .265 .3g2 .3gp .apng .asf .avi .dav .divx .dv .f4v .flv .gif .h264 .h265 .hevc .ivf .m2t "  # noqa: SIM905
    ".m2ts .m2v .m4v .mjpeg .mkv .mod .mov .mp4 .mpeg .mpg .mts .mxf .nut .ogm .ogv .qt .rm .rmvb "
    ".ts .vob .webm .wmv .wtv .y4m".split()
)


def find_videos(folder: Path) -> list[Path]:
    """List the videos in a folder and below it, by suffix, leaving out hidden files."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in VIDEO_SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
    )


@contextmanager
def open_video(
    path: Path, name: str, limits: Limits, *, may_decode: bool = True
) -> Iterator[tuple[InputContainer, Decoder]]:
    """Open a file's moving picture. `path` must be absolute.

    FFmpeg learns about a file by decoding its first frames, unless `may_decode` is false.
    """
    allowed = {"format_whitelist": f"{VIDEO_FORMATS},{SOUND_FORMATS}"}
    if not may_decode:
        allowed["codec_whitelist"] = "none"
    try:
        if not path.is_file():
            raise VideoError(f"{name}: {'not a file' if path.exists() else 'no such file'}")
        container = av.open(
            str(path),
            options=decoder_options(limits),
            container_options=allowed,
            metadata_errors="replace",
        )
    except PermissionError as error:
        raise VideoError(f"{name}: no permission to read it") from error
    except av.FFmpegError as error:
        raise VideoError(f"{name}: {_why_unopenable(path)}") from error
    except OSError as error:
        raise VideoError(f"{name}: {error.strerror}") from error
    with container:
        streams = moving_pictures(container)
        if not streams:
            only = ", only sound" if container.streams.audio else ""
            raise VideoError(f"{name}: it has no video stream{only}")
        best = container.streams.best("video")
        stream = next((s for s in streams if s is best), streams[0])
        if not stream.codec_context:
            raise VideoError(f"{name}: its video codec is not supported")
        try:
            yield container, Decoder(stream, name, limits)
        except av.FFmpegError as error:
            raise VideoError(f"{name}: damaged beyond reading ({error.strerror})") from error


def moving_pictures(container: InputContainer) -> list[VideoStream]:
    """List the video streams that are not cover art."""
    return [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]


def _why_unopenable(path: Path) -> str:
    """FFmpeg only says "invalid data", so tell the common causes apart by the first bytes."""
    with path.open("rb") as file:
        start = file.read(512)
    if not start:
        return "the file is empty"
    if any(mark in start for mark in (b"ffconcat", b"#EXTM3U", b"<MPD", b"[playlist]")):
        return "it is a playlist, which names other files and is never followed; give the video"
    if start[4:8] == b"ftyp":
        return "its index (the moov atom) is missing or damaged; was it cut off while being saved?"
    return "not a video, or not in a known format"
