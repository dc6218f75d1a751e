"""Frames look as a player shows them: HDR, transparency, untagged colour, crops and turns."""

import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from av.video.reformatter import Colorspace
from PIL import Image

from framesift import Video, VideoError
from framesift.video import VideoFile, VideoLimits, hdr, write_h264
from framesift.video.transparency import BACKDROP
from tests.support.barcode import AWKWARD, FAULTS, read_number
from tests.support.transcoding import remux

GREEN = (32, 192, 64)


def first_frame(path):
    return next(VideoFile(path).frames())


def encode(path, container, codec, pixel_format, frames, **options):
    with av.open(str(path), "w", format=container) as out:
        stream = out.add_stream(codec, rate=25, options=options)
        stream.width, stream.height = frames[0].width, frames[0].height
        stream.pix_fmt = pixel_format
        for index, frame in enumerate(frames):
            frame.pts, frame.time_base = index, Fraction(1, 25)
            out.mux(stream.encode(frame))
        out.mux(stream.encode(None))
    return path


def test_hdr_highlights_stay_apart():
    bands = first_frame(FAULTS / "hdr10_ramp.mp4").pixels()[20, 16::32].astype(int)
    assert (np.diff(bands, axis=0) >= 8).all()  # of 100, 203, 300, 400, 600 and 1,000 nits
    assert (np.ptp(bands, axis=1) <= 1).all()


@pytest.mark.parametrize("transfer", hdr.HDR_TRANSFERS)
@pytest.mark.parametrize("primaries", [1, 2, 9, 12])
def test_hdr_greys_stay_grey_and_rise_from_black_to_white(transfer, primaries):
    signal = np.linspace(0, 2**16 - 1, 1024).astype(np.uint16)[:, None, None].repeat(3, axis=2)
    greys = hdr.tone_map(signal, transfer, primaries)[:, 0].astype(int)
    assert greys[0].tolist() == [0, 0, 0] and greys[-1].tolist() == [255, 255, 255]
    assert set(np.diff(greys, axis=0).ravel()) <= {0, 1, 2, 3}
    assert (np.ptp(greys, axis=1) <= 1).all()


def test_hlg_keeps_room_above_paper_white():
    white = first_frame(AWKWARD / "hevc_hlg_10bit.mov").pixels()[10, 10]
    assert white.tolist() == pytest.approx([199] * 3, abs=3)


def with_dolby_vision(path, profile, compatible_standard):
    """Add the record that announces Dolby Vision to a file whose index is at its end."""
    data = bytearray(remux(AWKWARD / "hevc_hlg_10bit.mov", path, "mp4").read_bytes())
    record = bytes([1, 0, profile << 1, 0x15, compatible_standard << 4]).ljust(24, b"\0")
    new_box = struct.pack(">I4s", 32, b"dvcC") + record
    for box in b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"hev1":
        at = data.rindex(box) - 4
        struct.pack_into(">I", data, at, struct.unpack_from(">I", data, at)[0] + len(new_box))
    at = data.rindex(b"hvcC") - 4
    data[at:at] = new_box
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("container", ["mp4", "matroska"])
def test_dolby_vision_is_refused_only_without_an_ordinary_base_layer(container, tmp_path):
    def clip(profile, standard):
        original = with_dolby_vision(tmp_path / "original.mp4", profile, standard)
        return original if container == "mp4" else remux(original, tmp_path / "copy", container)

    with pytest.raises(VideoError, match="Dolby Vision"):
        Video(clip(5, 0))
    assert read_number(Video(clip(8, 4)).images([7])[0]) == 7


@pytest.mark.parametrize("name", ["alpha_words.webm", "alpha_words_prores4444.mov"])
@pytest.mark.parametrize("limits", [VideoLimits(), VideoLimits(max_pixels=160 * 120)])
def test_black_words_on_a_clear_ground_can_be_read(name, limits):
    source = VideoFile(FAULTS / name, limits=limits)
    frame = list(source.frames())[10]
    for picture in frame.pixels(), frame.downscale((160, 120)).grey:
        assert np.median(picture) == BACKDROP[0]
        assert 0.005 < (picture < 30).mean() < 0.1
    assert np.array_equal(next(source.frames_at([10])).pixels(), frame.pixels())


def hidden_red():
    """A picture that is white on the left, and on the right red but clear."""
    rgba = np.full((48, 64, 4), 255, np.uint8)
    rgba[:, 32:] = 255, 0, 0, 0
    return rgba


@pytest.mark.parametrize(
    ("container", "codec", "pixel_format"),
    [("webm", "libvpx-vp9", "yuva420p"), ("apng", "apng", "rgba"), ("mov", "qtrle", "argb")],
)
def test_what_is_clear_hides_what_lies_under_it(container, codec, pixel_format, tmp_path):
    pictures = [np.roll(hidden_red(), 32 * (index % 2), axis=1) for index in range(60)]
    frames = [av.VideoFrame.from_ndarray(picture, "rgba") for picture in pictures]
    video = Video(encode(tmp_path / "clip", container, codec, pixel_format, frames, g="10"))
    even, odd = map(np.asarray, video.images([2, 55]))
    assert even[24, 56].tolist() == pytest.approx(BACKDROP, abs=3)
    assert odd[24, 8].tolist() == pytest.approx(BACKDROP, abs=3)
    assert even[24, 8].min() > 250 and odd[24, 56].min() > 250
    assert np.array_equal(video.images([54])[0], even)  # in APNG, it is drawn on earlier ones


def test_transparent_frames_in_memory_get_the_backdrop():
    [image] = Video([Image.fromarray(hidden_red())], times=[0]).images([0])
    assert image.getpixel((56, 24)) == BACKDROP


def test_the_unused_fourth_byte_of_a_screen_recording_is_not_transparency(tmp_path):
    frame = av.VideoFrame.from_ndarray(np.full((48, 64, 4), (*GREEN, 0), np.uint8), "rgba")
    path = encode(tmp_path / "screen.avi", "avi", "rawvideo", "bgra", [frame])
    assert first_frame(path).pixels()[0, 0].tolist() == list(GREEN)


def test_untagged_hd_is_bt709():
    frame = first_frame(FAULTS / "untagged_hd.mp4")
    assert frame.pixels()[360, 640].tolist() == pytest.approx(GREEN, abs=2)
    assert frame.downscale((256, 192)).rgb[24, 32].tolist() == pytest.approx(GREEN, abs=2)


@pytest.mark.parametrize(
    ("size", "matrix"),
    [
        ((720, 576), Colorspace.ITU601),
        ((480, 854), Colorspace.ITU601),
        ((720, 1280), Colorspace.ITU709),
        ((960, 720), Colorspace.ITU709),
        ((1280, 536), Colorspace.ITU709),
    ],
)
def test_untagged_colour_is_guessed_from_the_size(size, matrix, tmp_path):
    rgb = av.VideoFrame.from_image(Image.new("RGB", size, GREEN))
    yuv = rgb.reformat(format="yuv420p", dst_colorspace=matrix, dst_color_range="MPEG")
    path = encode(tmp_path / "clip.y4m", "yuv4mpegpipe", "rawvideo", "yuv420p", [yuv])
    assert first_frame(path).pixels()[9, 9].tolist() == pytest.approx(GREEN, abs=3)


def test_pixels_may_change_shape_midway():
    video = Video(FAULTS / "aspect_change.ts")
    sizes = [frame.size for frame in video.source.frames()]
    assert set(sizes[:50]) == {(192, 144)} and set(sizes[50:]) == {(256, 144)}
    assert [image.size for image in video.images([49, 50])] == [(192, 144), (256, 144)]


def test_a_containers_pixel_shape_overrides_the_bitstreams(tmp_path):
    path = remux(AWKWARD / "non_square_pixels.mp4", tmp_path / "clip.mp4", "mp4")
    start, box, rest = path.read_bytes().rpartition(b"pasp")
    path.write_bytes(start + box + struct.pack(">II", 3, 1) + rest[8:])
    with av.open(path) as container:
        stored_width = container.streams.video[0].width
    assert {frame.size[0] for frame in VideoFile(path).frames()} == {3 * stored_width}


def test_the_rotation_may_change_midway_and_back(tmp_path):
    once = remux(FAULTS / "turn_midway.ts", tmp_path / "once.ts", "mpegts", packets=100)
    (tmp_path / "twice.ts").write_bytes(once.read_bytes() * 2)
    pictures = [frame.pixels() for frame in VideoFile(tmp_path / "twice.ts").frames()]
    assert len(pictures) == 200
    for picture in pictures:  # upright, the red bar is on the left
        assert picture.shape == (120, 160, 3)
        assert np.median(picture[30:, :20], axis=(0, 1)) == pytest.approx((255, 0, 0), abs=8)


def test_a_turn_that_starts_midway_holds_after_a_seek(tmp_path):
    video = Video(remux(FAULTS / "turn_midway.ts", tmp_path / "clip.ts", "mpegts", packets=100))
    everything = [frame.pixels() for frame in video.source.frames()]
    assert not video.timeline.damaged_times
    for index in 49, 51, 80:
        assert everything[index].shape == (120, 160, 3)
        assert np.array_equal(video.images([index])[0], everything[index])


@pytest.mark.parametrize("container", ["mov", "matroska"])
def test_a_containers_crop_is_applied(container, tmp_path):
    path = FAULTS / "crop_clap.mov"
    with av.open(path) as original:
        expected = [frame.to_ndarray(format="rgb24")[30:90] for frame in original.decode(video=0)]
    video = Video(path if container == "mov" else remux(path, tmp_path / "copy", container))
    assert video.header.size == (160, 60)
    assert np.abs(np.asarray(video.images([70])[0], int) - expected[70]).mean() < 1
    small = next(video.source.frames()).downscale((160, 60))
    brightness = np.asarray(Image.fromarray(expected[0]).convert("L"))
    assert np.corrcoef(small.grey.ravel(), brightness.ravel())[0, 1] > 0.95


@pytest.mark.parametrize(
    "name",
    ["untagged_hd.mp4", "alpha_words.webm", "hdr10_ramp.mp4", "crop_clap.mov", "animated.webp"],
)
def test_a_written_copy_shows_the_same_picture(name, tmp_path):
    source = VideoFile(FAULTS / name)
    size = source.header.size
    write_h264(tmp_path / "out.mp4", source.frames(), source.timeline, size=size, crf=10)
    copy = first_frame(tmp_path / "out.mp4").pixels().astype(int)
    assert np.abs(copy - next(source.frames()).pixels()).mean() < 3
