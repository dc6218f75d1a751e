import pickle
import shutil
import threading
from string import ascii_lowercase

import numpy as np
import pytest
import torch
from huggingface_hub import snapshot_download
from transformers import CLIPConfig, CLIPImageProcessor, CLIPModel, CLIPProcessor, CLIPTokenizer

from framesift import BACKBONES, ModelError, Video
from framesift.analysis.features import FeatureStore
from framesift.backbones import Embedder, embed, input_size, loaders, networks, normalize
from framesift.progress import reporting_to
from tests.support.barcode import AWKWARD, EXPECTED
from tests.support.clips import texture

CLIP = AWKWARD / "vp9.webm"


def counting_embedder(sizes, before=lambda: None):
    def fake(backbone, frames):
        before()
        sizes.append(len(frames))
        return normalize(frames.mean(axis=(1, 2)) + 1)

    return Embedder(fake, batch_bytes=10 * 128 * 128 * 3)


@pytest.fixture(scope="module", autouse=True)
def tiny_longclip(tmp_path_factory):
    """A random model of Long-CLIP's class, whose config claims CLIP's usual 77 positions."""
    folder = tmp_path_factory.mktemp("longclip")
    letters = [*ascii_lowercase, *(f"{letter}</w>" for letter in ascii_lowercase)]
    vocabulary = {
        token: n for n, token in enumerate([*letters, "<|startoftext|>", "<|endoftext|>"])
    }
    tokenizer = CLIPTokenizer(vocab=vocabulary, merges=[])
    tiny = {
        "hidden_size": 32,
        "intermediate_size": 32,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
    }
    ids = {"vocab_size": 54, "bos_token_id": 52, "eos_token_id": 53, "pad_token_id": 53}
    text = {**tiny, **ids, "max_position_embeddings": 248}
    torch.manual_seed(0)
    model = CLIPModel(CLIPConfig(text_config=text, vision_config=tiny, projection_dim=16))
    model.config.text_config.max_position_embeddings = 77
    model.save_pretrained(folder)
    CLIPProcessor(CLIPImageProcessor(), tokenizer).save_pretrained(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FRAMESIFT_LONGCLIP_WEIGHTS", str(folder))
        yield


def test_longclip_reads_248_tokens_at_once_and_more_in_parts():
    short, other, long, longer = embed(
        "longclip", ["a " * 200 + "b", "a " * 200 + "c", "a " * 300 + "b", "a " * 300 + "c"]
    )
    assert not np.array_equal(short, other) and not np.array_equal(long, longer)
    assert Video(CLIP).features("longclip", [0]).shape == (1, len(short))


@pytest.mark.parametrize("backbone", BACKBONES)
def test_features_are_unit_vectors_that_tell_a_flash_from_its_neighbours(backbone):
    flash = EXPECTED[CLIP.name]["flash"][0]
    before, last, during = Video(CLIP).features(backbone, [flash - 2, flash - 1, flash])
    assert np.linalg.norm([before, last, during], axis=1) == pytest.approx(1, abs=1e-5)
    assert before @ last > last @ during


def test_a_network_sees_the_edges_of_a_wide_frame():
    plain = texture(0, (400, 100))
    marked = plain.copy()
    marked[:, :40] = 255
    first, second = Video([plain, marked], times=[0, 1]).features("resnet18")
    assert first @ second < 0.995


def test_siglip_matches_text_to_pictures():
    red, blue = (np.full((224, 224, 3), rgb, np.uint8) for rgb in [(230, 0, 0), (0, 0, 230)])
    likeness = (
        embed("siglip", ["the color red", "the color blue"])
        @ embed("siglip", np.stack([red, blue])).T
    )
    assert likeness.argmax(axis=1).tolist() == [0, 1]


def test_a_model_loads_by_its_timm_name_or_from_a_folder(tmp_path):
    source = snapshot_download("timm/resnet18.a1_in1k", allow_patterns=["*.json", "*.safetensors"])
    folder = str(shutil.copytree(source, tmp_path / "model"))
    frames = texture(0, input_size(folder))[None].copy()
    assert np.array_equal(embed(folder, frames), embed("resnet18.a1_in1k", frames))


def test_an_unknown_backbone_is_refused():
    with pytest.raises(ValueError, match=r"must be one of hsv, resnet18.*'resnet-99'"):
        Video(CLIP).features("resnet-99")


def test_a_failed_download_names_the_model_and_the_remedy(monkeypatch):
    def refuse(*args, **kwargs):
        raise OSError("no route")

    monkeypatch.setattr(loaders.timm, "create_model", refuse)
    with pytest.raises(
        ModelError, match=r"resnet50\.a1_in1k.*no route.*FRAMESIFT_RESNET50_WEIGHTS"
    ):
        networks._load_encoder("resnet50")


def test_the_door_takes_and_gives_only_picklable_data():
    def across_a_process(*arguments):
        door, arguments = pickle.loads(pickle.dumps((embed, arguments)))
        return pickle.loads(pickle.dumps(door(*arguments)))

    across = Video(CLIP, embedder=Embedder(across_a_process)).features("resnet18", [1, 2])
    assert np.array_equal(across, Video(CLIP).features("resnet18", [1, 2]))


def test_a_stopped_pass_keeps_its_work_and_no_frame_is_embedded_twice():
    sizes = []
    video = Video(CLIP, embedder=counting_embedder(sizes))

    def stop(stage, done, total):
        if stage.startswith("Running") and done >= 20:
            raise InterruptedError

    with pytest.raises(InterruptedError), reporting_to(stop):
        video.features("resnet18")
    assert sum(sizes) == 20 and not video.has_features("resnet18")
    assert np.array_equal(video.features("resnet18")[[50, 3]], video.features("resnet18", [50, 3]))
    assert sizes == [10] * 9 and video.has_features("resnet18")


@pytest.mark.parametrize("seed", range(10))
def test_stored_features_come_back_under_their_frames_in_whatever_order_they_came(seed):
    random, store = np.random.default_rng(seed), FeatureStore("any", 12)
    vectors = random.random((12, 3), np.float32)
    for indices in (*(random.permutation(12)[:4] for _ in range(seed % 3)), np.arange(12)):
        store.put(indices, vectors[indices])
        assert np.array_equal(store.get(indices), vectors[indices])
    assert np.array_equal(store.get(wanted := random.integers(12, size=12)), vectors[wanted])


def test_a_slow_backbone_does_not_hold_up_the_scan():
    entered, release = threading.Event(), threading.Event()
    video = Video(CLIP, embedder=counting_embedder([], lambda: (entered.set(), release.wait(60))))
    slow = threading.Thread(target=video.features, args=["resnet18"])
    slow.start()
    entered.wait(60)
    assert len(video.features("hsv")) == 90 and not video.has_features("resnet18")
    release.set()
    slow.join()
