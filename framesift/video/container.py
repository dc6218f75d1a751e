"""Opening a file safely, reading its packets, and saying why when it cannot be opened."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from ..errors import VideoError
from .decoder import Decoder, Packet, decoder_options
from .folders import PICTURE_SUFFIXES, WHAT_IT_TAKES
from .limits import VideoLimits
from .timeline import DEFAULT_INTERVAL_SECONDS

# Formats that hold their own pictures. Playlists (concat, hls, dash) name other files or
# addresses, and nothing but leaving them off this list stops FFmpeg from following them.
VIDEO_FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,asf,flv,live_flv,gif,apng,ogg,mxf,gxf,lxf,nut,dv,rm,ivr,wtv,swf,"
    "ivf,yuv4mpegpipe,h261,h263,h264,hevc,vvc,av1,obu,m4v,mpegvideo,mjpeg,mpjpeg,jpeg_pipe,vc1,"
    "dirac,dnxhd,apv,cavsvideo,avs2,avs3,dhav,hxvs,ifv,nsv,nuv,cine,ser,bink,smk,flic,roq,pmp,ty"
)
SOUND_FORMATS = "mp3,wav,flac,aac,aiff"  # opened only to say that they hold no video

AVFMT_TS_DISCONT = 0x200  # FFmpeg's flag for a format whose clock may restart
MULTIPART_HEADER_BYTES = 512  # more than a boundary and the headers of one part take
URL_SCHEME = re.compile(r"[a-z][a-z0-9+]+:", re.IGNORECASE)
PLAYLIST_MARKS = (b"ffconcat", b"#EXTM3U", b"<MPD", b"[playlist]")
IS_A_PICTURE = f"it is a picture, not a video; {WHAT_IT_TAKES}"


@contextmanager
def open_video(
    path: Path, name: str, limits: VideoLimits, *, may_decode: bool = True
) -> Iterator[tuple[InputContainer, Decoder]]:
    """Open a file, with a decoder for its main video stream.

    Args:
        path: The file, as an absolute path. FFmpeg takes "take1:a.mp4" for a protocol.
        name: What messages call it.
        limits: What the decoder refuses.
        may_decode: Whether FFmpeg may decode the first frames to learn about the file.

    Raises:
        VideoError: It cannot be opened, it has no video, or FFmpeg fails on it while it is open.
    """
    with _open_container(path, name, limits, may_decode=may_decode) as container:
        # Motion JPEG is only one JPEG after another, and so is a photograph with a depth map.
        if format_name(container) == "jpeg_pipe" and path.suffix.lower() in PICTURE_SUFFIXES:
            raise VideoError(f"{name}: {IS_A_PICTURE}")
        stream = _main_stream(container, name)
        try:
            yield container, Decoder(stream, name, limits)
        except av.FFmpegError as error:
            raise VideoError(f"{name}: damaged beyond reading ({error.strerror})") from error


def packets(container: InputContainer) -> Iterator[Packet]:
    """Yield the packets of all streams."""
    bytes_left = container.size or 0
    is_multipart = format_name(container) == "mpjpeg"
    try:
        for packet in container.demux():
            if is_multipart and packet.pos is not None:
                bytes_left = (container.size or 0) - packet.pos - packet.size
            if packet.size:
                yield packet
    except IndexError:  # PyAV's, at the very end, if a stream appeared after the header
        return
    except av.InvalidDataError:
        # A camera's stream is cut wherever the recording stopped, often just after a boundary.
        if not is_multipart or bytes_left > MULTIPART_HEADER_BYTES:
            raise


def video_streams(container: InputContainer) -> list[VideoStream]:
    """List the video streams that are not cover art."""
    return [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]


def format_name(container: InputContainer) -> str:
    """Return the first of FFmpeg's names for the format: "mov" for "mov,mp4,m4a,..."."""
    return container.format.name.partition(",")[0]


def is_broadcast(container: InputContainer) -> bool:
    """Say whether this is a format, such as MPEG-TS, whose clock may restart anywhere."""
    return bool(container.format.flags & AVFMT_TS_DISCONT)


def stated_seconds(container: InputContainer) -> float | None:
    """Return the duration that the file claims, if any."""
    return container.duration / av.time_base if container.duration else None


def nominal_interval(stream: VideoStream) -> float:
    """Return the seconds between frames at the rate that the file claims."""
    return float(1 / stream.guessed_rate) if stream.guessed_rate else DEFAULT_INTERVAL_SECONDS


def _open_container(
    path: Path, name: str, limits: VideoLimits, *, may_decode: bool
) -> InputContainer:
    allowed = {"format_whitelist": f"{VIDEO_FORMATS},{SOUND_FORMATS}"}
    if not may_decode:
        allowed["codec_whitelist"] = "none"
    try:
        if not path.is_file():
            raise VideoError(f"{name}: {_why_not_a_file(path)}")
        return av.open(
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


def _main_stream(container: InputContainer, name: str) -> VideoStream:
    streams = video_streams(container)
    if not streams:
        only = ", only sound" if container.streams.audio else ""
        raise VideoError(f"{name}: it has no video stream{only}")
    best = container.streams.best("video")
    stream = next((s for s in streams if s is best), streams[0])
    if not stream.codec_context:
        raise VideoError(f"{name}: its video codec is not supported")
    return stream


def _why_not_a_file(path: Path) -> str:
    if path.is_dir():
        return f"a folder, not a file; {WHAT_IT_TAKES}"
    if path.exists():
        return "not a file"
    if any(URL_SCHEME.fullmatch(part) for part in path.parts):  # as a path, it is ".../https:/..."
        return "it is a URL; framesift takes a video file on this machine, so download it first"
    return "no such file"


def _why_unopenable(path: Path) -> str:
    """FFmpeg only says "invalid data", so tell the common causes apart by the first bytes."""
    with path.open("rb") as file:
        start = file.read(512)
    if not start:
        return "the file is empty"
    if any(mark in start for mark in PLAYLIST_MARKS):
        return "it is a playlist, which names other files and is never followed; give the video"
    if path.suffix.lower() in PICTURE_SUFFIXES:
        return IS_A_PICTURE
    if start[4:8] == b"ftyp":
        return "its index (the moov atom) is missing or damaged; was it cut off while being saved?"
    return "not a video, or not in a known format"
