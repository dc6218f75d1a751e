import sys

import pytest

from tests.support.own_samplers import MODULE, forget_own_module


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    """Give the path of mine.py, in the working directory. Whatever imports it is undone."""
    (tmp_path / "mine.py").write_text(MODULE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield tmp_path / "mine.py"
    forget_own_module()
