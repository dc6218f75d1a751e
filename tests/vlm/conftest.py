import functools

import pytest
import torch

from framesift.vlm import checkpoint
from framesift.vlm.local import LocalModel
from harness.tiny_models import save_tiny_model


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    return functools.cache(lambda family: save_tiny_model(tmp_path_factory.mktemp(family), family))


@pytest.fixture
def family():
    return "qwen3_vl"


@pytest.fixture
def loaded(family, tiny_folder, monkeypatch):
    """The network and processor, in full precision so that different routes agree closely."""
    monkeypatch.setattr(checkpoint, "find_device", lambda: torch.device("cpu"))
    monkeypatch.setattr(checkpoint, "language_model_dtype", lambda device: torch.float32)
    return checkpoint.load_checkpoint(str(tiny_folder(family)))


@pytest.fixture
def network(loaded):
    return loaded[0]


@pytest.fixture
def processor(loaded):
    return loaded[1]


@pytest.fixture
def model(network, processor):
    return LocalModel("tiny", network, processor)
