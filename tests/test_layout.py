"""Imports run one way, and a class's name has one meaning."""

import ast
from collections import defaultdict
from importlib.util import resolve_name

import pytest

from tests.support.paths import ROOT

PACKAGE = ROOT / "framesift"
# Each imports only from those before it. Every other module is a helper, which imports no layer.
LAYERS = (
    "video",
    "backbones",
    "analysis",
    "selectors",
    "prompt",
    "close_ups",
    "export",
    "budget",
    "selection",
    "events",
    "vlm",
    "runs",
    "synflash",
    "evaluation",
    "training",
    "comparison",
    "ui",
    "cli",
    "__init__",
    "__main__",
)
MAY_IMPORT = {
    "framesift": set(),
    "harness": {"framesift"},
    "tools": {"framesift", "harness"},
    "benchmarks": {"framesift", "harness"},
    "tests": {"framesift", "harness", "tools"},
}


def nodes(file):
    return ast.walk(ast.parse(file.read_bytes()))


def imports(file):
    """Yield all that a file imports, even inside a function, as absolute names split at dots."""
    package = ".".join(file.parent.relative_to(ROOT).parts)
    for node in nodes(file):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from ([*module.split("."), alias.name] for alias in node.names)


def rank(name):
    return LAYERS.index(name) if name in LAYERS else -1


def test_every_folder_of_the_package_is_a_layer():
    assert {file.parent.name for file in PACKAGE.glob("*/__init__.py")} <= set(LAYERS)


def test_a_layer_imports_only_from_those_before_it():
    backwards = []
    for file in PACKAGE.rglob("*.py"):
        layer = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for top, *inner in imports(file):
            if top == "framesift" and inner and rank(inner[0]) > rank(layer):
                backwards.append(f"{file.relative_to(ROOT)} imports {inner[0]}")
    assert not backwards


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_the_top_folders_import_one_way(folder):
    forbidden = MAY_IMPORT.keys() - MAY_IMPORT[folder] - {folder}
    files = list((ROOT / folder).rglob("*.py"))
    assert files
    for file in files:
        assert forbidden.isdisjoint(top for top, *_ in imports(file)), file


def test_no_two_public_classes_share_a_name():
    homes = defaultdict(list)
    for file in PACKAGE.rglob("*.py"):
        for node in nodes(file):
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(file.name)
    assert not {name: files for name, files in homes.items() if len(files) > 1}
