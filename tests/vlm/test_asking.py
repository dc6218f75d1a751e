"""ask(), caption() and the choice of model."""

import subprocess
import sys

import pytest
from PIL import Image, ImageDraw

from framesift import Video, select
from framesift.errors import ModelError
from framesift.vlm import CAPTION_PROMPTS, ask, caption, default_model_name, load_model
from framesift.vlm.catalog import SMALL_MODEL, largest_model_within
from harness.footage import noise
from harness.tiny_models import save_tiny_model
from tests.support.asking import record_jobs

PICKS = select(Video([noise(1), noise(2)], times=[0, 1.5]), sampler="uniform")


def test_the_streamed_pieces_make_up_the_answer(model):
    pieces = []
    answer = ask(PICKS, "What happens?", model=model, max_new_tokens=16, on_text=pieces.append)
    assert len(pieces) > 1
    assert "".join(pieces) == str(answer)
    assert (answer.model, answer.answer_tokens, answer.truncated) == ("tiny", 16, True)


@pytest.mark.parametrize(
    ("options", "prompt"),
    [
        ({}, CAPTION_PROMPTS["short"]),
        ({"style": "detailed"}, CAPTION_PROMPTS["detailed"]),
        ({"prompt": "Write a haiku."}, "Write a haiku."),
    ],
)
def test_caption_sends_the_true_times_and_its_prompt(model, processor, options, prompt):
    jobs = record_jobs(model)
    caption(PICKS, model=model, max_new_tokens=1, **options)
    sent = processor.decode(jobs[0].inputs["input_ids"][0], skip_special_tokens=True)
    assert f"<0.0 seconds><1.5 seconds>{prompt}" in sent


def test_bad_arguments_are_refused_before_any_model_loads(tmp_path):
    with pytest.raises(ValueError, match="question must not be empty"):
        ask(PICKS, " ", model=tmp_path)
    with pytest.raises(ValueError, match="short, detailed, not 'long'"):
        caption(PICKS, "long", model=tmp_path)


@pytest.mark.parametrize("device_map", ["", "auto"])
def test_settings_choose_a_model_that_is_loaded_once(tmp_path, monkeypatch, device_map):
    monkeypatch.setenv("FRAMESIFT_MODEL", str(save_tiny_model(tmp_path)))
    monkeypatch.setenv("FRAMESIFT_DEVICE_MAP", device_map)
    monkeypatch.setenv("FRAMESIFT_MAX_PIXELS", "5000")
    monkeypatch.setenv("FRAMESIFT_VISION_CACHE_MB", "2")
    assert ask(PICKS, "Why?", max_new_tokens=2).model == default_model_name() == str(tmp_path)
    model = load_model(tmp_path)
    assert model is load_model()
    assert (model.max_pixels, model.cache.max_bytes) == (5000, 2 * 2**20)
    assert model.cache.held_bytes > 0


def test_a_bad_setting_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("FRAMESIFT_MAX_PIXELS", "lots")
    with pytest.raises(ValueError, match=r"FRAMESIFT_MAX_PIXELS .* not 'lots'"):
        load_model(tmp_path)


@pytest.mark.parametrize(
    ("gigabytes", "name"),
    [(48, "VL-8B"), (15, "VL-4B"), (7.5, "VL-2B"), (4, "SmolVLM2"), (0, "SmolVLM2")],
)
def test_the_default_is_the_largest_model_that_fits(gigabytes, name):
    assert name in largest_model_within(gigabytes)


@pytest.mark.parametrize("damaged", ["config.json", "model.safetensors"])
def test_a_model_that_cannot_load_is_one_line(tmp_path, damaged):
    (save_tiny_model(tmp_path) / damaged).write_text("{}")
    with pytest.raises(ModelError, match=r"\ACannot load the model .+ folder that holds one.\Z"):
        load_model(tmp_path)


def test_a_missing_folder_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(ModelError, match="there is no such folder"):
        load_model(tmp_path / "missing")


def test_importing_needs_no_torch():
    code = "import sys, framesift.vlm; assert not {'torch', 'transformers'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_real_model_sees_what_it_is_shown():
    def disc(colour):
        frame = Image.new("RGB", (1280, 720), "white")
        ImageDraw.Draw(frame).circle((640, 360), 250, fill=colour)
        return select(Video([frame], times=[0]), sampler="uniform")

    for colour in ("red", "blue"):
        answer = ask(disc(colour), "What colour is the circle?", model=SMALL_MODEL)
        assert colour in answer.text.lower()
        assert not answer.truncated
        assert answer.prompt_tokens < 128  # one tile of 64 tokens, not thirteen

    spelled = ask(disc("red"), "What is <image> here?", model=SMALL_MODEL, max_new_tokens=1)
    assert spelled.prompt_tokens < 128
