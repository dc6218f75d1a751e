import base64
import io
import json

import pytest
from PIL import Image

from framesift.prompt import build_messages, fit_image, label_times

RED, BLUE = Image.new("RGB", (64, 36), "red"), Image.new("RGB", (64, 36), "blue")


def test_each_frame_follows_its_time_and_the_question_comes_last():
    assert build_messages([RED, BLUE], [1.0, 41.26], "What happens?") == [
        {
            "role": "user",
            "content": [
                {"type": "text", "text": "<1.0 seconds>"},
                {"type": "image", "image": RED},
                {"type": "text", "text": "<41.3 seconds>"},
                {"type": "image", "image": BLUE},
                {"type": "text", "text": "What happens?"},
            ],
        }
    ]


def test_openai_style_is_json_with_capped_jpegs():
    frame = Image.new("RGBA", (1920, 1080), "blue")
    messages = json.loads(json.dumps(build_messages([frame], [0], "Why?", style="openai")))
    header, data = messages[0]["content"][1]["image_url"]["url"].split(",")
    sent = Image.open(io.BytesIO(base64.b64decode(data)))
    assert (header, sent.format, sent.size) == ("data:image/jpeg;base64", "JPEG", (640, 360))
    assert sent.getpixel((0, 0)) == pytest.approx((0, 0, 255), abs=3)


@pytest.mark.parametrize(
    ("times", "printed"),
    [
        pytest.param([0, 3600.04], ["0.0", "3600.0"], id="far apart"),
        pytest.param([9.2, 9.2333], ["9.20", "9.23"], id="30 fps"),
        pytest.param([1, 1 + 1 / 240], ["1.000", "1.004"], id="240 fps"),
        pytest.param([2, 2], ["2.0", "2.0"], id="the same time twice"),
    ],
)
def test_labels_tell_neighbours_apart(times, printed):
    assert label_times(times) == [f"<{time} seconds>" for time in printed]


@pytest.mark.parametrize(
    ("size", "shrunk"),
    [
        pytest.param((400, 100), (200, 50), id="wide"),
        pytest.param((100, 400), (50, 200), id="tall"),
        pytest.param((20, 10), (20, 10), id="never enlarged"),
        pytest.param((40_000, 1), (10_000, 1), id="one row"),
    ],
)
def test_shrink_caps_the_area(size, shrunk):
    assert fit_image(Image.new("RGB", size), 10_000).size == shrunk


@pytest.mark.parametrize(
    ("times", "options", "words"),
    [
        ([0, 1], {}, "each image needs one time"),
        ([0], {"style": "ollama"}, "transformers, openai, not 'ollama'"),
        ([0], {"max_pixels": 0}, "max_pixels"),
    ],
)
def test_bad_arguments_are_named(times, options, words):
    with pytest.raises(ValueError, match=words):
        build_messages([RED], times, "What?", **options)
