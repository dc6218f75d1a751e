import numpy as np

from framesift import Video
from framesift.training import frozen


def test_a_frame_that_recurs_in_any_video_is_embedded_once(tmp_path, monkeypatch):
    batch_sizes = []

    def corner_colour(network, frames):
        batch_sizes.append(len(frames))
        return frames[:, 0, 0].astype(np.float32)

    monkeypatch.setattr(frozen, "embed", corner_colour)
    for levels in [10, 20, 10, 10], [20, 30, 10]:
        frames = [np.full((32, 32, 3), level, np.uint8) for level in levels]
        embedder = frozen.caching_embedder(tmp_path, "resnet18")
        video = Video(frames, times=range(len(frames)), embedder=embedder)
        assert video.features("resnet18")[:, 0].tolist() == levels
    assert sum(batch_sizes) == 3
