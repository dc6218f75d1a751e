"""Small files that are far more work than they look, and files that name other files."""

import os
import shutil
import socket
import struct
import threading
from fractions import Fraction

import av
import numpy as np
import pytest
from av.packet import PacketSideData, packet_sidedata_type_from_literal

from framesift import VideoError
from framesift.progress import reporting_to
from framesift.video import VideoFile, VideoLimits, decoder
from tests.support.barcode import AWKWARD, EXPECTED, PLAYABLE

os.environ["SVT_LOG"] = "0"
CODECS = [
    ("matroska", "libx264", "yuv420p"),
    ("mpegts", "libx265", "yuv420p"),
    ("webm", "libvpx", "yuv420p"),
    ("webm", "libvpx-vp9", "yuv420p"),
    ("ivf", "libsvtav1", "yuv420p"),
    ("avi", "mjpeg", "yuvj420p"),
    ("avi", "png", "rgb24"),
    ("mpeg", "mpeg2video", "yuv420p"),
    ("flv", "flv", "yuv420p"),
    ("mov", "prores", "yuv422p10le"),
]


def keyframe(codec, size, pixel_format="yuv420p"):
    encoder = av.CodecContext.create(codec, "w")
    encoder.width, encoder.height = size
    encoder.pix_fmt, encoder.time_base, encoder.framerate = pixel_format, Fraction(1, 25), 25
    encoder.options = {"x265-params": "log-level=none"}
    frame = av.VideoFrame.from_ndarray(np.zeros((size[1], size[0], 3), np.uint8))
    return bytes([*encoder.encode(frame), *encoder.encode(None)][0])


def mux(path, container, codec, frames, pixel_format="yuv420p", *, step=1):
    """Write encoded frames, whatever their size, under a header that says 64x64."""
    with av.open(str(path), "w", format=container) as out:
        stream = out.add_stream(codec, rate=25, options={"x265-params": "log-level=none"})
        stream.width, stream.height, stream.pix_fmt = 64, 64, pixel_format
        for index, data in enumerate(frames):
            packet = av.Packet(data)
            packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, 25), True
            packet.pts = packet.dts = index * step
            out.mux(packet)
    return path


@pytest.fixture
def decoded(monkeypatch):
    """The size of every frame that FFmpeg hands over."""
    sizes, decode = [], decoder.Decoder.decode

    def noting(self, packet):
        frames = decode(self, packet)
        sizes.extend((frame.width, frame.height) for frame in frames or [])
        return frames

    monkeypatch.setattr(decoder.Decoder, "decode", noting)
    return sizes


@pytest.mark.parametrize("name", PLAYABLE)
def test_a_video_just_within_its_limits_reads_as_it_does_without(name):
    expected, plain = EXPECTED[name], VideoFile(AWKWARD / name)
    area = max(w * h for w, h in expected.get("sizes", [plain.header.size]))
    frames = max(expected["frames"], plain.header.frames or 0)
    limited = VideoFile(
        AWKWARD / name, limits=VideoLimits(plain.timeline.duration + 0.5, area, frames)
    )
    assert limited.header == plain.header
    assert limited.timeline.edges.tolist() == plain.timeline.edges.tolist()


@pytest.mark.parametrize("name", ["hevc.mp4", "live_no_duration.webm", "offset_start.ts"])
@pytest.mark.parametrize(
    ("limits", "words"),
    [
        (VideoLimits(max_seconds=3), "longer than the limit of 3 seconds"),
        (VideoLimits(max_frames=89), "more than the limit of 89 frames"),
        (VideoLimits(max_pixels=320 * 240 - 1), "larger than the limit of 76,799 pixels"),
    ],
)
def test_a_limit_is_named_before_the_video_is_decoded(name, limits, words, decoded):
    with pytest.raises(VideoError, match=f"^{name}: .*{words}$"):
        VideoFile(AWKWARD / name, limits=limits).header  # noqa: B018
    assert not decoded


@pytest.mark.parametrize(("container", "codec", "pixel_format"), CODECS)
@pytest.mark.parametrize("small_frames", [0, 30], ids=["first", "later"])
def test_a_giant_frame_under_a_small_header_is_never_made(
    container, codec, pixel_format, small_frames, tmp_path, decoded
):
    small, giant = (keyframe(codec, size, pixel_format) for size in [(64, 64), (640, 480)])
    frames = [small] * small_frames + [giant] * 20
    path = mux(tmp_path / "video", container, codec, frames, pixel_format)
    with pytest.raises(VideoError, match="larger than the limit of 10,000 pixels"):
        list(VideoFile(path, limits=VideoLimits(max_pixels=10_000)).frames())
    assert set(decoded) <= {(64, 64)}


def test_pixels_stretched_past_the_limit_are_refused():
    source = VideoFile(AWKWARD / "non_square_pixels.mp4")
    width, height = source.header.size
    with pytest.raises(VideoError, match="larger than the limit"):
        VideoFile(source.path, limits=VideoLimits(max_pixels=width * height - 1)).header  # noqa: B018


@pytest.mark.parametrize("limits", [VideoLimits(max_frames=500), VideoLimits(max_seconds=20)])
def test_endless_tiny_frames_are_refused_without_reading_them_all(limits, tmp_path, decoded):
    (tmp_path / "video").write_bytes(keyframe("libx264", (16, 16)) * 20_000)
    counts = []
    with reporting_to(lambda _, done, __: counts.append(done)), pytest.raises(VideoError) as error:
        VideoFile(tmp_path / "video", limits=limits).header  # noqa: B018
    assert "the limit of" in str(error.value)
    assert max(counts) < 1000
    assert not decoded


def test_huge_timestamps_under_a_false_length_are_refused(tmp_path, decoded):
    frames = [keyframe("libvpx", (64, 64))] * 3
    path = mux(tmp_path / "video", "webm", "libvpx", frames, step=10**9)
    start, mark, rest = path.read_bytes().partition(b"\x44\x89\x88")  # Matroska's duration
    path.write_bytes(start + mark + struct.pack(">d", 120) + rest[8:])
    assert VideoFile(path).header.seconds == 0.12
    decoded.clear()
    with pytest.raises(VideoError, match="longer than the limit of 3,600 seconds"):
        VideoFile(path, limits=VideoLimits(max_seconds=3600)).header  # noqa: B018
    assert not decoded


DASH = """<?xml version="1.0"?>
<MPD xmlns="urn:mpeg:dash:schema:mpd:2011" profiles="urn:mpeg:dash:profile:isoff-on-demand:2011"
type="static" mediaPresentationDuration="PT4S"><Period><AdaptationSet mimeType="video/mp4">
<Representation id="1" bandwidth="1"><BaseURL>{}</BaseURL></Representation>
</AdaptationSet></Period></MPD>"""
HLS = "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{}\n#EXT-X-ENDLIST\n"
CONCAT = "ffconcat version 1.0\nfile '{}'\n"
ID3_TAG = "ID3\3\0\0\0\0\0\x10" + "\0" * 16  # FFmpeg looks past one to tell a file's format


@pytest.mark.parametrize("limits", [VideoLimits(), VideoLimits(60, 10**6, 1000)])
@pytest.mark.parametrize(
    ("name", "script"),
    [
        ("a.mp4", CONCAT),
        ("a.ffconcat", CONCAT),
        ("a.avi", ID3_TAG + CONCAT),
        ("a.m3u8", HLS),
        ("a.mp4", HLS),
        ("a.mpd", DASH),
    ],
    ids=["concat as mp4", "concat", "tagged concat", "hls", "hls as mp4", "dash"],
)
def test_a_playlist_reaches_no_other_file_or_address(name, script, limits, tmp_path):
    shutil.copy(AWKWARD / "offset_start.ts", tmp_path / "private.ts")
    callers = []

    def hang_up(server):
        while (caller := server.accept()[0]).recv(1):
            callers.append(caller.close())
        caller.close()

    with socket.create_server(("127.0.0.1", 0)) as server:
        listening = threading.Thread(target=hang_up, args=[server], daemon=True)
        listening.start()
        for target in "private.ts", "http://{}:{}/a.ts".format(*server.getsockname()):
            (tmp_path / name).write_text(script.format(target))
            with pytest.raises(VideoError, match="playlist"):
                VideoFile(tmp_path / name, limits=limits).header  # noqa: B018
        socket.create_connection(server.getsockname()).close()
        listening.join()
    assert not callers


def test_a_movie_that_refers_to_another_file_does_not_read_it(tmp_path):
    original = shutil.copy(AWKWARD / "h264_bframes.mp4", tmp_path / "private.mp4")
    target = b"private.mp4"
    alias = bytes(50) + bytes([len(target)]) + target.ljust(63, b"\0")
    alias += bytes(16) + struct.pack(">hh", 1, 1) + bytes(16)
    alias += struct.pack(">hh", 2, len(target) + 1) + b"/" + target + b"\xff\xff\0\0"
    entry = struct.pack(">I4sI", 12 + len(alias), b"alis", 0) + alias
    data = bytearray(original.read_bytes().replace(b"\0\0\0\x0curl \0\0\0\1", entry))
    for box in b"moov", b"trak", b"mdia", b"minf", b"dinf", b"dref":
        at = data.index(box) - 4
        struct.pack_into(">I", data, at, struct.unpack_from(">I", data, at)[0] + len(entry) - 12)
    (tmp_path / "reference.mov").write_bytes(data)
    with av.open(tmp_path / "reference.mov", options={"enable_drefs": "1"}) as willing:
        assert len(list(willing.decode(video=0))) == 100
    with pytest.raises(VideoError):
        VideoFile(tmp_path / "reference.mov").header  # noqa: B018


@pytest.mark.parametrize("codec", ["libvpx", "libvpx-vp9"])
@pytest.mark.parametrize("giant_part", ["colour", "alpha"])
def test_a_giant_frame_never_reaches_the_decoder_of_transparency(
    codec, giant_part, tmp_path, monkeypatch
):
    small, giant = (keyframe(codec, size) for size in [(64, 64), (640, 480)])
    last = (giant, small) if giant_part == "colour" else (small, giant)
    with av.open(str(tmp_path / "video"), "w", format="webm") as out:
        stream = out.add_stream(codec, rate=25, width=64, height=64)
        stream.metadata["alpha_mode"] = "1"
        for index, (colour, alpha) in enumerate([(small, small)] * 30 + [last]):
            packet = av.Packet(colour)
            packet.stream, packet.time_base, packet.pts = stream, Fraction(1, 25), index
            beside = PacketSideData(
                packet_sidedata_type_from_literal("matroska_block_additional"), 8 + len(alpha)
            )
            beside.update((1).to_bytes(8, "big") + alpha)
            packet.set_sidedata(beside)
            out.mux(packet)
    source = VideoFile(tmp_path / "video", limits=VideoLimits(max_pixels=10_000))
    assert source.header.size == (64, 64)
    used, decode = [], decoder.Decoder._decode
    monkeypatch.setattr(
        decoder.Decoder,
        "_decode",
        lambda self, context, packet: used.append(context.name) or decode(self, context, packet),
    )
    with pytest.raises(VideoError, match="larger than the limit of 10,000 pixels"):
        list(source.frames())
    assert used.count(codec) == 30
