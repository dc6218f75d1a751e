"""The page's folders import one way."""

import re
from pathlib import Path

import pytest

import framesift

UI = Path(framesift.__file__).parent / "ui"
FOLDERS = "resources", "runtime", "views", "session", "server"


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_imports_only_from_those_before_it(folder):
    later = set(FOLDERS[FOLDERS.index(folder) + 1 :])
    modules = list((UI / folder).rglob("*.py"))
    assert modules
    for module in modules:
        imported = re.findall(r"from \.{2,}(\w+)", module.read_text())
        assert later.isdisjoint(imported), module
