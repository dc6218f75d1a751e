import gc
import shutil
import struct

import av
import numpy as np
import pytest
from av.bitstream import BitStreamFilterContext
from PIL import Image, ImageOps

from framesift import Video, VideoError, select
from framesift.video import Timeline, VideoFile, find_videos, seeking, write_h264
from framesift.video.timeline import display_times
from tests.support.barcode import AWKWARD, BAD, EXPECTED, PLAYABLE, read_number, read_patch
from tests.support.transcoding import OTHER_FORMATS, transcode

CAUSES = {
    "empty": "empty",
    "no_video": "no video stream",
    "not_video": "not a video",
    "no_index": "index",
    "truncated": "truncated",
    "playlist": "playlist",
}


def numbers(video, indices):
    return [read_number(image) for image in video.images(indices)]


@pytest.mark.parametrize("name", PLAYABLE)
def test_awkward_files_give_the_right_frames_and_times(name):
    expected, video = EXPECTED[name], Video(AWKWARD / name)
    images = video.images(range(expected["frames"]))
    size = [expected["width"], expected["height"]]

    assert video.timeline.times == pytest.approx(expected["times"], abs=0.001)
    assert not video.timeline.damaged_times
    assert [read_number(image) for image in images] == expected["numbers"]
    assert [list(image.size) for image in images] == expected.get("sizes", [size] * len(images))
    assert list(video.header.size) == size
    for image in images[0], images[-1]:
        assert read_patch(image) == pytest.approx(
            expected["patch"], abs=expected["patch_tolerance"]
        )


@pytest.mark.parametrize("name", PLAYABLE)
def test_seeking_gives_the_same_pixels_as_reading_through(name):
    source = VideoFile(AWKWARD / name)
    everything = [frame.pixels((80, 60)) for frame in source.frames()]
    random = np.random.default_rng(0)
    for count in 1, 1, 2, 5:
        indices = np.unique(random.integers(len(everything), size=count))
        for index, frame in zip(indices, source.frames_at(indices), strict=True):
            assert np.array_equal(frame.pixels((80, 60)), everything[index])


@pytest.mark.parametrize("name", ["h264_open_gop.mp4", "hevc.mp4", "offset_start.ts", "vp9.webm"])
def test_a_late_frame_is_fetched_without_decoding_the_start(name, monkeypatch):
    video, decoded = Video(AWKWARD / name), []
    assert len(video.timeline) == 90
    decode = seeking.Seeker._decode
    monkeypatch.setattr(
        seeking.Seeker, "_decode", lambda *args: (decoded.append(1) or f for f in decode(*args))
    )
    monkeypatch.delattr(VideoFile, "_count_to")
    assert numbers(video, [85]) == [85]
    assert 0 < len(decoded) < 45


@pytest.mark.parametrize("name", BAD)
@pytest.mark.parametrize("sampler", ["sift", "uniform"])
def test_bad_files_are_refused_with_their_cause(name, sampler):
    with pytest.raises(VideoError, match=f"^{name}: .*{CAUSES[EXPECTED[name]['error']]}"):
        select(AWKWARD / name, sampler=sampler)


def test_missing_files_and_folders_are_refused(tmp_path):
    with pytest.raises(VideoError, match="no such file"):
        Video(tmp_path / "absent.mp4")
    with pytest.raises(VideoError, match="not a file"):
        Video(tmp_path)


def test_a_relative_name_is_never_taken_for_a_protocol(tmp_path, monkeypatch):
    name = "take1:café 日本語 100%d.mp4"
    shutil.copy(AWKWARD / "odd_name.mp4", tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert numbers(Video(name), [0, 50]) == [0, 50]


@pytest.mark.parametrize(("container", "codec", "options"), OTHER_FORMATS)
def test_other_containers_and_codecs(container, codec, options, tmp_path):
    video = Video(transcode(tmp_path / "video", container, codec, **options))
    assert video.timeline.times == pytest.approx(np.arange(90) / 25, abs=0.002)
    assert numbers(video, [3, 47, 89]) == [3, 47, 89]


@pytest.mark.parametrize(
    "name", ["really_matroska.mp4", "vp9.webm", "mpeg4.avi", "sorenson.flv", "wmv2.wmv"]
)
def test_a_half_copied_file_is_refused(name, tmp_path):
    data = (AWKWARD / name).read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) * 6 // 10])
    with pytest.raises(VideoError, match="truncated"):
        select(tmp_path / name)


def test_a_cut_exactly_between_packets_is_refused(tmp_path):
    path = tmp_path / "cut.mp4"
    pictures = [frame.pixels() for frame in VideoFile(AWKWARD / "vp9.webm").frames()]
    write_h264(path, pictures, Timeline(np.arange(90) / 25, 3.6), size=(320, 240))
    with av.open(path) as container:
        position = list(container.demux())[85].pos
    path.write_bytes(path.read_bytes()[:position])
    with pytest.raises(VideoError, match="truncated"):
        select(path)


def test_damage_in_the_middle_is_read_through_and_reported(tmp_path):
    data = bytearray((AWKWARD / "mjpeg.avi").read_bytes())
    with av.open(AWKWARD / "mjpeg.avi") as container:
        packet = list(container.demux())[20]
    data[packet.pos : packet.pos + packet.size] = bytes(packet.size)
    (tmp_path / "damaged.avi").write_bytes(data)
    video = Video(tmp_path / "damaged.avi")
    assert video.timeline.damaged_times == pytest.approx([2.0], abs=0.2)
    assert numbers(video, [19, 20]) == [19, 21]
    assert video.timeline.times[20] == pytest.approx(2.1)


def test_joined_recordings_play_one_after_the_other(tmp_path):
    (tmp_path / "twice.ts").write_bytes((AWKWARD / "offset_start.ts").read_bytes() * 2)
    video = Video(tmp_path / "twice.ts")
    assert video.timeline.times == pytest.approx(np.arange(180) / 25, abs=0.001)
    assert numbers(video, [89, 90, 170]) == [89, 0, 80]


def test_a_mirrored_display_matrix_is_applied(tmp_path):
    data = (AWKWARD / "rotate_180.mp4").read_bytes()
    one = 1 << 16
    half_turn, upside_down = (struct.pack(">5i", a, 0, 0, 0, -one) for a in (-one, one))
    (tmp_path / "mirror.mp4").write_bytes(data.replace(half_turn, upside_down))
    [image] = Video(tmp_path / "mirror.mp4").images([7])
    assert read_number(ImageOps.mirror(image)) == 7


def test_a_file_that_was_replaced_gives_no_wrong_frame(tmp_path):
    path = shutil.copy(AWKWARD / "h264_open_gop.mp4", tmp_path / "clip.mp4")
    picks = select(path, k=4)
    shutil.copy(AWKWARD / "UPPER_CASE.MOV", path)
    with pytest.raises(VideoError, match="changed"):
        picks.images()


@pytest.mark.parametrize("name", PLAYABLE)
@pytest.mark.parametrize("through_rgb", [True, False])
def test_written_videos_keep_frames_times_and_colours(name, through_rgb, tmp_path):
    source = VideoFile(AWKWARD / name)
    pictures = (frame.pixels() if through_rgb else frame for frame in source.frames())
    write_h264(tmp_path / "out.mp4", pictures, source.timeline, size=source.header.size)
    copy = Video(tmp_path / "out.mp4")
    assert copy.timeline.edges == pytest.approx(source.timeline.edges, abs=1e-4)
    assert numbers(copy, range(len(copy.timeline))) == EXPECTED[name]["numbers"]
    assert list(copy.header.size) == [side + side % 2 for side in source.header.size]
    patch = read_patch(next(source.frames()).pixels())
    assert read_patch(copy.images([0])[0]) == pytest.approx(patch, abs=6)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "out.mp4").write_text("old")
    too_few = [np.zeros((16, 16, 3), np.uint8)]
    with pytest.raises(ValueError):
        write_h264(tmp_path / "out.mp4", too_few, Timeline(np.arange(3.0), 3), size=(16, 16))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    "convert",
    [
        np.stack,
        lambda frames: np.stack(frames).transpose(0, 3, 1, 2),
        lambda frames: [*map(Image.fromarray, frames)],
    ],
    ids=["channels last", "channels first", "PIL"],
)
def test_frames_in_memory(convert):
    frames = [frame.pixels() for frame in VideoFile(AWKWARD / "vp9.webm").frames()]
    picks = select(Video(convert(frames), times=7 + np.arange(90) / 25), k=4)
    assert set(picks.indices) & set(EXPECTED["vp9.webm"]["flash"])
    assert [read_number(image) for image in picks.images()] == picks.indices
    assert picks.times == pytest.approx(np.array(picks.indices) / 25)


@pytest.mark.parametrize(
    ("frames", "times", "message"),
    [
        (np.zeros((2, 8, 8, 3), np.uint8), None, "times="),
        (np.zeros((2, 8, 8, 3), np.uint8), [0], "one number for each"),
        (np.zeros((2, 8, 8, 3), np.uint8), [1, 0], "increase"),
        (np.zeros((2, 8, 8, 3), np.uint8), ["0:00", "0:01"], "numbers of seconds"),
        (np.zeros((2, 8, 8, 3)), [0, 1], "uint8"),
    ],
)
def test_bad_frames_in_memory(frames, times, message):
    with pytest.raises(ValueError, match=message):
        Video(frames, times=times)


def test_shuffled_timestamps_are_sorted():
    assert display_times(np.array([1.0, 4, 3, 5, 2]), is_broadcast=False).tolist() == [
        0,
        1,
        2,
        3,
        4,
    ]


@pytest.mark.parametrize("seed", range(30))
def test_even_frames_are_distinct_however_uneven_the_times(seed):
    random = np.random.default_rng(seed)
    edges = np.append(0, random.exponential(size=random.integers(1, 40)).cumsum() ** 3)
    timeline, count = Timeline(edges[:-1], edges[-1]), int(random.integers(1, 50))
    frames = timeline.uniform_indices(count).tolist()
    assert frames == sorted(set(frames) & set(range(len(timeline))))
    assert len(frames) == min(count, len(timeline))


def test_finding_videos_skips_other_and_hidden_files(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in "a.MP4", "._a.MP4", "notes.txt", "sub/b.mkv":
        (tmp_path / name).touch()
    assert find_videos(tmp_path) == [tmp_path / "a.MP4", tmp_path / "sub/b.mkv"]


@pytest.mark.parametrize("name", [name for name in PLAYABLE if "hlg" not in name])
def test_a_downscaled_frame_shows_the_same_picture(name):
    frame = next(VideoFile(AWKWARD / name).frames())
    small, picture = frame.downscale((256, 192)), frame.pixels((64, 48))
    assert read_number(Image.fromarray(small.grey)) == EXPECTED[name]["numbers"][0]
    assert read_patch(small.rgb) == pytest.approx(read_patch(picture), abs=3)


@pytest.mark.parametrize(("container", "pause_at"), [("avi", 50), ("mpegts", 50), ("mp4", 87)])
def test_a_long_pause_counts_once(container, pause_at, tmp_path):
    timeline = Video(
        transcode(tmp_path / "video", container, "libx264", pause_at=pause_at)
    ).timeline
    steady = np.r_[:45, 89]  # AVI stores no display times, so it blurs those beside the pause
    assert timeline.times[steady] == pytest.approx(steady / 25 + 15 * (steady > 50), abs=0.1)
    assert timeline.duration == pytest.approx(18.6, abs=0.2)


def retagged(path, tags):
    with av.open(AWKWARD / "UPPER_CASE.MOV") as source, av.open(path, "w") as out:
        stream = out.add_stream_from_template(source.streams.video[0])
        retag = BitStreamFilterContext(f"h264_metadata={tags}", source.streams.video[0], stream)
        for packet in (p for original in source.demux(video=0) for p in retag.filter(original)):
            packet.stream = stream
            out.mux(packet)
    return path


def test_a_turn_that_only_the_first_frame_states_holds_after_a_seek(tmp_path):
    video = Video(retagged(tmp_path / "turned.mp4", "display_orientation=insert:rotate=90"))
    assert video.images([0])[0].size == video.images([80])[0].size == (240, 320)


def test_fetching_frames_leaves_no_decoder_for_the_garbage_collector():
    def decoders():
        return sum(issubclass(type(each), av.CodecContext) for each in gc.get_objects())

    gc.collect()
    before = decoders()
    Video(AWKWARD / "h264_bframes.mp4").images([3, 60])
    assert decoders() == before


def test_colours_that_cannot_be_converted_are_a_video_error(tmp_path):
    with pytest.raises(VideoError, match=r"odd\.mp4: its colour format"):
        select(retagged(tmp_path / "odd.mp4", "matrix_coefficients=14"))
