"""The versions that an installation may get."""

import re

import pytest
from packaging.requirements import Requirement

from tests.support.paths import ROOT


def allows(package, version):
    lines = (
        line.partition("#")[0] for line in (ROOT / "requirements.txt").read_text().splitlines()
    )
    requirements = {r.name: r for r in map(Requirement, filter(None, lines))}
    return version in requirements[package].specifier


@pytest.mark.parametrize(
    ("package", "version"),
    [
        pytest.param("filelock", "3.13.4", id="FileLock takes no blocking"),
        pytest.param("pillow", "11.2.1", id="its wheels read no AVIF"),
        pytest.param("jinja2", "3.1.5", id="transformers refuses it"),
        pytest.param("openai", "3.0.0", id="a time-out within a stream is not reported as one"),
    ],
)
def test_versions_that_are_known_to_fail_are_excluded(package, version):
    assert not allows(package, version)


def test_the_image_pins_a_torch_that_the_requirements_allow():
    pins = dict(re.findall(r"\b(torch\w*)==(\S+)", (ROOT / "Dockerfile").read_text()))
    assert pins.keys() == {"torch", "torchvision"}
    assert all(allows(package, version) for package, version in pins.items())
