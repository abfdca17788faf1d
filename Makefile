PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

HOSTS ?= .hosts

.PHONY: demo test lint bench hosts

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

demo: $(VENV)/.installed
	$(BIN)/hugskill demo

test: $(VENV)/.installed
	$(BIN)/python -m pytest -n auto

lint: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

bench: $(VENV)/.installed
	$(BIN)/python -m benchmarks

# The real agents that some tests run, against a scripted model. Set HUGSKILL_HOSTS to this folder.
hosts:
	npm install --prefix $(HOSTS) --no-audit --no-fund --no-package-lock @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3
