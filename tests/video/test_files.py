"""Unfinished files, cameras' formats, what is no video file, and files that change."""

import multiprocessing
import os
import pickle
import shutil
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from framesift import Video, VideoError, select
from framesift.video import FramesInMemory, VideoFile, VideoLimits, find_videos, why_no_videos
from framesift.video.timeline import display_times
from tests.support.barcode import AWKWARD, FAULTS, read_number
from tests.support.transcoding import remux, transcode


@pytest.mark.parametrize(
    "path",
    [
        FAULTS / "half_zeros.mp4",
        *(AWKWARD / name for name in ["vp9.webm", "mpeg4.avi", "sorenson.flv", "wmv2.wmv"]),
    ],
    ids=lambda path: path.name,
)
def test_a_download_whose_second_half_is_still_zeros_is_refused(path, tmp_path):
    data = path.read_bytes()
    (tmp_path / path.name).write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))
    with pytest.raises(VideoError, match="incomplete"):
        select(tmp_path / path.name)


@pytest.mark.parametrize("name", ["prores.mov", "hevc.mp4", "av1.mp4", "mpeg4.avi"])
def test_zeros_are_noticed_in_any_codec(name, tmp_path):
    path = remux(
        AWKWARD / name, tmp_path / "clip", "mp4" if "av1" in name else "mov", movflags="faststart"
    )
    data = path.read_bytes()
    path.write_bytes(data[: len(data) * 3 // 4].ljust(len(data), b"\0"))
    with pytest.raises(VideoError, match="incomplete"):
        select(path)


def test_uncompressed_black_is_not_an_unfinished_download(tmp_path):
    with av.open(tmp_path / "black.mov", "w") as out:
        stream = out.add_stream("rawvideo", rate=25, width=32, height=32, pix_fmt="rgb24")
        for _ in range(30):
            out.mux(stream.encode(av.VideoFrame.from_image(Image.new("RGB", (32, 32)))))
    assert len(VideoFile(tmp_path / "black.mov").timeline) == 30


def test_a_crashed_fragmented_recording_is_read_as_far_as_it_goes():
    video = Video(FAULTS / "crashed_fragmented.mp4")
    assert 212 <= len(video.timeline) <= 214
    assert len(select(video, k=4).images()) == 4


@pytest.mark.parametrize(
    ("container", "name", "options"),
    [
        ("matroska", "h264_bframes.mp4", {"cluster_time_limit": "200"}),
        ("flv", "h264_bframes.mp4", {}),
        ("avi", "mjpeg.avi", {}),
        ("asf", "wmv2.wmv", {}),
        ("mp4", "h264_bframes.mp4", {"frag_duration": "500000"}),
    ],
)
def test_a_recording_that_was_never_closed_is_read(container, name, options, tmp_path):
    path = tmp_path / "recording"
    options = options | {"flush_packets": "1"}
    with av.open(AWKWARD / name) as source, av.open(str(path), "w", container, options) as out:
        stream = out.add_stream_from_template(source.streams.video[0])
        for packet in source.demux(video=0):
            if packet.size:
                packet.stream = stream
                out.mux(packet)
        unclosed = path.read_bytes()
    path.write_bytes(unclosed[: len(unclosed) * 3 // 4])
    assert read_number(Video(path).images([20])[0]) == 20


def test_a_fragmented_file_that_states_its_length_is_held_to_it(tmp_path):
    flags = "frag_keyframe+empty_moov+dash+global_sidx"
    path = remux(AWKWARD / "h264_open_gop.mp4", tmp_path / "clip.mp4", "mp4", movflags=flags)
    assert len(VideoFile(path).timeline) == 90
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(VideoError, match="truncated"):
        select(path)


def test_b_frames_from_a_security_camera_keep_their_times():
    times = VideoFile(FAULTS / "cctv_bframes2.dav").timeline.times
    assert times[:60] == pytest.approx(np.arange(60) / 15, abs=0.002)
    assert times[60:] == pytest.approx(64 + np.arange(60) / 15, abs=0.003)  # after a pause


def test_a_shuffled_broadcast_may_still_restart():
    once = (np.arange(0, 60, 3)[:, None] + [0, 2, 1]).ravel() / 25
    times = display_times(np.r_[once, once, once + 9000], is_broadcast=True, is_shuffled=True)
    assert times == pytest.approx(np.arange(180) / 25)


def test_a_short_overlap_between_joined_broadcasts_is_no_shuffle(tmp_path):
    short = remux(AWKWARD / "offset_start.ts", tmp_path / "a.ts", "mpegts", packets=9).read_bytes()
    (tmp_path / "joined.ts").write_bytes(short * 2)
    assert np.diff(VideoFile(tmp_path / "joined.ts").timeline.times).min() > 0.039


@pytest.mark.parametrize("name", ["raw.mjpeg", "ipcam_multipart.mjpg"])
@pytest.mark.parametrize("limits", [VideoLimits(), VideoLimits(2, 160 * 120, 40)])
def test_motion_jpeg_from_a_camera(name, limits):
    source = VideoFile(FAULTS / name, limits=limits)
    everything = [frame.pixels() for frame in source.frames()]
    assert len(everything) == len(source.timeline) == 40
    for index in 0, 25, 39:
        assert np.array_equal(next(source.frames_at([index])).pixels(), everything[index])


@pytest.mark.parametrize("missing_bytes", [3, 12, 1000, 3320])
def test_a_cameras_stream_may_stop_anywhere(missing_bytes, tmp_path):
    data = (FAULTS / "ipcam_multipart.mjpg").read_bytes()
    (tmp_path / "camera.mjpg").write_bytes(data[:-missing_bytes])
    assert len(VideoFile(tmp_path / "camera.mjpg").timeline) in (39, 40)


def test_animated_webp():
    video = Video(FAULTS / "animated.webp")
    assert video.timeline.edges == pytest.approx(np.arange(21) / 10)
    picks = select(video, k=3)
    with Image.open(FAULTS / "animated.webp") as animation:
        for index, image in zip(picks.indices, picks.images(), strict=True):
            animation.seek(index)
            assert np.array_equal(image, animation.convert("RGB"))


def test_each_frame_of_a_webp_lasts_as_long_as_in_a_browser(tmp_path):
    first, *rest = (Image.new("RGB", (32, 32), colour) for colour in ["red", "blue", "white"])
    first.save(tmp_path / "a.webp", save_all=True, append_images=rest, duration=[500, 5, 40])
    assert VideoFile(tmp_path / "a.webp").timeline.edges == pytest.approx([0, 0.5, 0.6, 0.64])


@pytest.mark.parametrize(
    "limits",
    [VideoLimits(max_seconds=1.9), VideoLimits(max_frames=19), VideoLimits(max_pixels=160 * 119)],
)
def test_a_webp_is_held_to_the_limits(limits):
    with pytest.raises(VideoError, match="the limit of"):
        list(VideoFile(FAULTS / "animated.webp", limits=limits).frames())


def test_a_damaged_webp_gives_frames_or_a_video_error(tmp_path):
    original = (FAULTS / "animated.webp").read_bytes()
    path = tmp_path / "a.webp"
    path.write_bytes(original[:10_000])
    with pytest.raises(VideoError, match="truncated"):
        Video(path)
    random = np.random.default_rng(0)
    outcomes = set()
    for _ in range(60):
        data = bytearray(original)
        data[random.integers(random.choice([80, len(data)]))] ^= 0x55
        path.write_bytes(data)
        try:
            outcomes.add(len(VideoFile(path, limits=VideoLimits(max_pixels=10**5)).timeline) > 0)
        except VideoError:
            outcomes.add(False)
    assert outcomes == {True, False}


@pytest.mark.parametrize("url", ["https://example.invalid/a.mp4?v=1", "rtsp://camera.invalid/1"])
@pytest.mark.parametrize("given_as", [str, Path])
def test_a_url_is_told_what_framesift_takes(url, given_as):
    with pytest.raises(VideoError, match="URL; framesift takes a video file"):
        Video(given_as(url))


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
def test_pictures_are_told_what_framesift_takes(suffix, tmp_path):
    assert why_no_videos(tmp_path) == "the folder holds no videos"
    Image.new("RGB", (32, 32)).save(tmp_path / f"1.{suffix}")
    with pytest.raises(VideoError, match=r"a picture, not a video; framesift takes"):
        Video(tmp_path / f"1.{suffix}")
    with pytest.raises(VideoError, match=r"a folder.*framesift takes a video file.*times="):
        Video(tmp_path)
    assert not find_videos(tmp_path)
    assert "only pictures; framesift takes" in why_no_videos(tmp_path)


def test_a_folders_scan_takes_panoramas_motion_jpeg_and_animated_webp(tmp_path):
    for name in "a.insv", "b.360", "c.mjpg":
        (tmp_path / name).touch()
    shutil.copy(FAULTS / "animated.webp", tmp_path / "d.webp")
    assert [path.name for path in find_videos(tmp_path)] == ["a.insv", "b.360", "c.mjpg", "d.webp"]


@pytest.fixture
def clip(tmp_path):
    """An uncompressed video, whose frames can be changed without changing its size."""
    return transcode(tmp_path / "clip.y4m", "yuv4mpegpipe", "rawvideo", size=(160, 120))


def overwrite(path):
    """Swap each frame with its opposite number, keeping the file's size and date."""
    status = path.stat()
    header, *frames = path.read_bytes().split(b"FRAME\n")
    with path.open("r+b") as file:
        file.write(b"FRAME\n".join([header, *reversed(frames)]))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_a_second_selection_never_makes_the_first_give_another_videos_frames(clip):
    video = Video(clip)
    first = select(video, k=4, sampler="uniform")
    shutil.copy(AWKWARD / "vp9.webm", clip)
    with pytest.raises(VideoError, match="changed"):
        select(video, k=4, sampler="sift")
    with pytest.raises(VideoError, match="changed"):
        first.images()


def test_a_change_is_noticed_before_the_first_pass_and_forgiven_when_undone(clip):
    video = Video(clip)
    overwrite(clip)
    with pytest.raises(VideoError, match="changed"):
        select(video)
    overwrite(clip)
    assert read_number(video.images([5])[0]) == 5


def test_a_change_during_a_pass_is_noticed(clip):
    source = VideoFile(clip)
    assert len(source.timeline) == 90
    passes = [source.frames(), source.frames_at([0, 50])]
    for frames in passes:
        next(frames)
    overwrite(clip)
    with pytest.raises(VideoError, match="changed"):
        list(passes[0])
    with pytest.raises(VideoError, match="changed"):
        next(passes[1])


def numbers_at(source, indices):
    return [read_number(Image.fromarray(frame.pixels())) for frame in source.frames_at(indices)]


def test_a_copy_in_another_process_gives_the_same_frames_and_notices_a_change(clip):
    file = VideoFile(clip)
    in_memory = FramesInMemory([frame.pixels() for frame in file.frames()], file.timeline.times)
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        for source in file, VideoFile(clip), in_memory:
            assert pool.submit(numbers_at, source, [3, 80]).result() == [3, 80]
        overwrite(clip)
        with pytest.raises(VideoError, match="changed"):
            pool.submit(numbers_at, file, [3, 80]).result()


@pytest.mark.parametrize("name", ["animated.webp", "crop_clap.mov", "turn_midway.ts"])
def test_a_pickled_file_keeps_what_it_has_read(name):
    source = VideoFile(FAULTS / name, limits=VideoLimits(max_seconds=60))
    last = len(source.timeline) - 1
    copy = pickle.loads(pickle.dumps(source))
    assert copy.timeline.edges.tolist() == source.timeline.edges.tolist()
    assert np.array_equal(*(next(each.frames_at([last])).pixels() for each in (source, copy)))
