PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint install

run: install
	$(BIN)/framesift app

test: install browser
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

install: .venv/installed

.venv/installed: pyproject.toml requirements.txt requirements-page.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "framesift needs Python 3.11 or newer: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --editable ".[dev]"
	touch $@

# The page's tests drive Chromium: the system's own if there is one, and otherwise Playwright's.
.PHONY: browser
browser: install
	@command -v chromium chromium-browser >/dev/null || $(BIN)/playwright install chromium
