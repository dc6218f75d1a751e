"""Reading a file in pieces, or only in part, gives what reading it through does."""

import multiprocessing
import threading
from fractions import Fraction

import av
import numpy as np
import pytest

from framesift import Video, VideoError, select
from framesift.analysis.scan import Scanner
from framesift.cores import using_cores
from framesift.progress import reporting_to
from framesift.video import VideoFile, VideoLimits, decoder, ffmpeg, picture, pieces
from tests.support.barcode import AWKWARD, BAD, PLAYABLE
from tests.support.clips import pan, texture
from tests.support.paths import MEDIA
from tests.support.transcoding import remux

FRAMES = 420
KEYFRAME_INTERVAL = 50
X264 = f"keyint={KEYFRAME_INTERVAL}:scenecut=0"
X265 = f"{X264}:log-level=error"
ENCODINGS = {
    "h264.mp4": ("libx264", {"x264-params": X264}),
    "h264_open_gop.mkv": ("libx264", {"x264-params": f"{X264}:open-gop=1:b-adapt=0"}),
    "hevc_open_gop.mov": ("libx265", {"x265-params": X265, "preset": "ultrafast"}),
    "vp9.webm": ("libvpx-vp9", {"g": str(KEYFRAME_INTERVAL), "cpu-used": "8"}),
}
FAULTS = sorted(path for path in (MEDIA / "faults").iterdir() if path.suffix != ".md")


def write(path, seed=0, **options):
    """Write two shots at a variable rate, with flashes that lie across keyframes."""
    random = np.random.default_rng(seed)
    pictures = pan(seed, FRAMES // 2) + pan(seed + 1, FRAMES // 2)
    for keyframe in 100, 200, 300:
        first = keyframe - random.integers(1, 4)
        for number in range(first, keyframe + random.integers(1, 4)):
            pictures[number] = texture(keyframe)
    milliseconds = random.choice([40, 20, 200], FRAMES, p=[0.85, 0.1, 0.05]).cumsum()
    codec, usual_options = ENCODINGS[path.name]
    with av.open(str(path), "w", options={"movflags": "faststart"}) as out:
        stream = out.add_stream(codec, rate=25, options=usual_options | options)
        stream.width, stream.height = 160, 120
        stream.codec_context.time_base = Fraction(1, 1000)
        for pixels, pts in zip(pictures, milliseconds, strict=True):
            frame = av.VideoFrame.from_ndarray(pixels)
            frame.pts = int(pts)
            frame.time_base = Fraction(1, 1000)
            out.mux(stream.encode(frame))
        out.mux(stream.encode(None))
    return path


@pytest.fixture(scope="module", params=ENCODINGS)
def path(request, tmp_path_factory):
    seed = list(ENCODINGS).index(request.param)
    return write(tmp_path_factory.mktemp("pieces") / request.param, seed)


@pytest.fixture(scope="module")
def h264(tmp_path_factory):
    return write(tmp_path_factory.mktemp("pieces") / "h264.mp4")


def outcome(path):
    """Return all that a scan and Sift make of a file, in a form that can be compared."""
    try:
        video = Video(path)
        scan = video.scan()
        picks = select(video, k=6)
    except VideoError as error:
        return str(error)
    arrays = scan.miniatures, scan.histograms, scan.blank, scan.sampled_frames, scan.contrast_maps
    return {
        "arrays": [hash(array.tobytes()) for array in arrays],
        "transients": [(each.first, each.last, each.evidence) for each in scan.transients],
        "jumps": [(jump.frame, hash(jump.arrived.tobytes())) for jump in scan.jumps],
        "edges": video.timeline.edges.tolist(),
        "damage": video.timeline.damaged_times,
        "picks": picks.indices,
        "images": [hash(image.tobytes()) for image in picks.images()],
    }


def read_through(path):
    """Return the outcome of one decoder that is told nothing by the packets."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ffmpeg.FFmpegReader, "packet_index", lambda self: None)
        return outcome(path)


def in_pieces(path, *, shortest_frames, cores):
    with pytest.MonkeyPatch.context() as patch, using_cores(cores):
        patch.setattr(ffmpeg, "FEWEST_INDEXED_FRAMES", 0)
        patch.setattr(pieces, "SHORTEST_PIECE_FRAMES", shortest_frames)
        return outcome(path)


def count_calls(monkeypatch, owner, name):
    calls = []
    original = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: calls.append(1) or original(*args))
    return calls


def video_packets(path):
    with av.open(path) as container:
        return [packet for packet in container.demux(video=0) if packet.size]


def test_pieces_start_at_keyframes():
    keyframes = range(0, 220, 50)
    whole = pieces.split_at_keyframes(range(220), keyframes)
    assert whole == [[*range(100)], [*range(100, 200)], [*range(200, 220)]]
    assert pieces.split_at_keyframes([10, 45, 55, 160], keyframes) == [[10, 45, 55], [160]]


def test_any_number_of_pieces_gives_the_same_scan_and_picks(path, monkeypatch):
    expected = read_through(path)
    for keyframe in 100, 200, 300:
        assert any(first < keyframe <= last for first, last, _ in expected["transients"])
    assert in_pieces(path, shortest_frames=FRAMES, cores=2) == expected

    monkeypatch.delattr(ffmpeg.FFmpegReader, "read_through")
    random = np.random.default_rng(0)
    for cores in 1, 2, 5, 16:
        assert in_pieces(path, shortest_frames=random.integers(1, 200), cores=cores) == expected


@pytest.mark.parametrize(
    "file", [AWKWARD / name for name in (*PLAYABLE, *BAD)] + FAULTS, ids=lambda file: file.name
)
def test_awkward_files_are_the_same_in_pieces(file):
    assert in_pieces(file, shortest_frames=1, cores=3) == read_through(file)


def test_even_frames_are_fetched_without_decoding_the_rest(path, monkeypatch):
    everything = [frame.pixels() for frame in VideoFile(path).frames()]
    decoded = count_calls(monkeypatch, decoder.Decoder, "decode")
    picks = select(path, k=3, sampler="uniform")
    for index, image in zip(picks.indices, picks.images(), strict=True):
        assert np.array_equal(image, everything[index])
    assert len(decoded) < FRAMES / 2


def test_any_frames_are_fetched_exactly(path):
    everything = [frame.pixels() for frame in VideoFile(path).frames()]
    source = VideoFile(path)
    random = np.random.default_rng(0)
    beside_keyframes = [0, 48, 49, 50, 149, 250, 251, FRAMES - 1]
    for wanted in beside_keyframes, *(np.unique(random.integers(FRAMES, size=n)) for n in (4, 200)):
        with using_cores(4):
            for index, frame in zip(wanted, source.frames_at(wanted), strict=True):
                assert np.array_equal(frame.pixels(), everything[index])


@pytest.mark.parametrize("share", [0.5, 0.95])
@pytest.mark.parametrize("filler", [b"", b"\0"], ids=["cut", "zeros"])
def test_a_truncated_file_is_refused_without_a_scan(path, share, filler, tmp_path):
    data = path.read_bytes()
    kept = data[: int(len(data) * share)]
    (tmp_path / path.name).write_bytes(kept + filler * (len(data) - len(kept)))
    with pytest.raises(VideoError, match="truncated"):
        select(tmp_path / path.name, sampler="uniform")


def lose_frame(original, copy, number):
    """Keep a packet's outline, but make its slice name settings that do not exist."""
    data = bytearray(original.read_bytes())
    packet = video_packets(original)[number]
    data[packet.pos + 5 : packet.pos + 8] = bytes([0b1_1_000000, 0b01_111111, 0xFF])
    copy.write_bytes(data)
    return copy


@pytest.mark.parametrize("packet", [30, 171, 260, FRAMES - 2])
def test_a_lost_frame_keeps_its_number_whichever_sampler_runs_first(
    h264, packet, tmp_path, monkeypatch
):
    damaged = lose_frame(h264, tmp_path / "damaged.mp4", packet)
    scanned = in_pieces(damaged, shortest_frames=FRAMES, cores=1)
    assert scanned["damage"]
    assert scanned["edges"] == VideoFile(h264).timeline.edges.tolist()
    monkeypatch.setattr(decoder, "THREADS", 11)  # as on 8 cores
    assert in_pieces(damaged, shortest_frames=1, cores=8) == scanned

    source = VideoFile(damaged)
    assert source.quick_timeline
    everything = [frame.pixels() for frame in source.frames()]
    video = Video(damaged)
    assert video.timeline.edges.tolist() == scanned["edges"]
    assert np.array_equal(video.images(range(FRAMES)), everything)
    assert video.timeline.damaged_times == scanned["damage"]


def test_timestamps_in_the_order_of_decoding_are_not_believed(tmp_path):
    source = write(tmp_path / "h264.mp4")
    with av.open(source) as original, av.open(tmp_path / "shuffled.mp4", "w") as out:
        stream = out.add_stream_from_template(original.streams.video[0])
        for packet in filter(lambda packet: packet.size, original.demux(video=0)):
            packet.pts = packet.dts = packet.dts + 16_000
            packet.stream = stream
            out.mux(packet)
    assert VideoFile(tmp_path / "shuffled.mp4").quick_timeline is None
    assert len(VideoFile(tmp_path / "shuffled.mp4").timeline) == FRAMES


def test_keyframes_that_do_not_stand_alone_are_no_place_to_split(tmp_path):
    path = write(tmp_path / "h264.mp4", **{"x264-params": f"{X264}:intra-refresh=1"})
    assert in_pieces(path, shortest_frames=1, cores=2) == read_through(path)


@pytest.mark.parametrize("container", ["mp4", "mpegts"], ids=["in pieces", "in one piece"])
def test_a_stopped_scan_goes_on_from_where_it_was(h264, container, tmp_path, monkeypatch):
    path = remux(h264, tmp_path / "video", container)
    expected = Scanner().scan(VideoFile(path))
    threads = threading.active_count()

    def stop_halfway(stage, done, total):
        if stage == "Scanning" and done > 230:
            raise InterruptedError

    scanner = Scanner()
    source = VideoFile(path)
    with pytest.raises(InterruptedError), reporting_to(stop_halfway):
        scanner.scan(source)
    assert threading.active_count() == threads

    scaled = count_calls(monkeypatch, picture.Renderer, "downscale")
    resumed = scanner.scan(source)
    assert 0 < len(scaled) < FRAMES - 230
    assert np.array_equal(resumed.miniatures, expected.miniatures)
    assert np.array_equal(resumed.contrast_maps, expected.contrast_maps)
    assert [each.clues for each in resumed.transients] == [t.clues for t in expected.transients]


def test_limits_hold_for_a_file_that_is_never_decoded(h264):
    seconds = VideoFile(h264).timeline.duration
    assert VideoFile(h264, limits=VideoLimits(seconds + 1, 160 * 120, FRAMES)).quick_timeline
    for limits in VideoLimits(max_seconds=seconds - 1), VideoLimits(max_frames=FRAMES - 1):
        with pytest.raises(VideoError, match="limit"):
            select(Video(h264, limits=limits), sampler="uniform")


def test_decoders_stay_only_a_few_pieces_ahead(h264, monkeypatch):
    monkeypatch.setattr(pieces, "SHORTEST_PIECE_FRAMES", 1)
    measured = []
    with using_cores(1):
        batches = VideoFile(h264).map_batches(measured.extend, start=0, while_waiting=list)
        next(batches)
        batches.close()
        most_pieces = 1 + pieces.PIECES_PER_DECODER * pieces.most_decoders((160, 120))
    assert len(measured) <= most_pieces * KEYFRAME_INTERVAL < FRAMES


def picks_of(path):
    return select(path, k=6).indices


def test_a_daemon_process_scans_in_pieces(h264):
    """A DataLoader's workers are daemons, which may not start processes."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(picks_of, [h264]) == picks_of(h264)


def test_ten_bits_scale_down_as_eight_do():
    frame = next(VideoFile(AWKWARD / "bt709.mp4").frames())
    deep = frame.renderer.wrap(frame.raw.reformat(format="yuv420p10le"), frame.geometry, 0.0)
    for ten, eight in zip(deep.downscale((256, 192)), frame.downscale((256, 192)), strict=True):
        assert np.abs(ten.astype(int) - eight).max() <= 3
