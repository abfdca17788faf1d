PYTHON ?= python3
VENV ?= .venv
FUZZ_SECONDS ?= 60
# What pytest is given, such as one file, or `@FILE` for a list. The default is the whole suite.
TESTS ?=
BIN := $(VENV)/bin
# A worker that has finished takes tests from one that has not.
PYTEST = -m pytest -n auto --dist worksteal $(TESTS)
LOWEST := .venvs/lowest
NEWEST := .venvs/newest
# The newest Python for which cel-expr-python has wheels. Without micromamba, set NEWEST_PYTHON to the path of one.
NEWEST_VERSION := 3.14
CONDA := .venvs/python$(NEWEST_VERSION)
NEWEST_PYTHON ?= $(CONDA)/bin/python

# Otherwise each worker compiles all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-lowest test-newest lint bench docs fuzz

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

$(LOWEST)/.installed: $(VENV)/.installed .ci/lowest_versions.py
	$(BIN)/uv venv --quiet --clear --seed --python $(BIN)/python $(LOWEST)
	$(BIN)/python .ci/lowest_versions.py > $(LOWEST)/versions.txt
	$(BIN)/uv pip install --quiet --python $(LOWEST) --only-binary :all: --constraints $(LOWEST)/versions.txt --editable '.[test]'
	touch $@

$(CONDA)/bin/python:
	micromamba create --yes --quiet --prefix ./$(CONDA) --override-channels --channel conda-forge python=$(NEWEST_VERSION)

$(NEWEST)/.installed: $(VENV)/.installed | $(NEWEST_PYTHON)
	$(BIN)/uv venv --quiet --clear --seed --python $(NEWEST_PYTHON) $(NEWEST)
	$(BIN)/uv pip install --quiet --python $(NEWEST) --only-binary :all: --editable '.[dev]'
	touch $@

demo: $(VENV)/.installed
	$(BIN)/hugskill demo

test: $(VENV)/.installed
	$(BIN)/python $(PYTEST)

# Two files need agent frameworks, which would raise the lower bounds.
test-lowest: $(LOWEST)/.installed
	$(LOWEST)/bin/python $(PYTEST) --ignore=tests/sessions/test_guarding.py --ignore=tests/transcripts/test_langchain.py

test-newest: $(NEWEST)/.installed
	$(NEWEST)/bin/python $(PYTEST)

lint: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

bench: $(VENV)/.installed
	$(BIN)/python -m benchmarks

docs: $(VENV)/.installed
	$(BIN)/python docs/command_reference.py > docs/cli.md
	$(BIN)/python docs/api_reference.py > docs/api.md

fuzz: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[fuzz]'
	for target in transcripts frontmatter packs hook; do \
		$(BIN)/python -m fuzz $$target -max_total_time=$(FUZZ_SECONDS) || exit; \
	done
