PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: install serve test lint

install: .venv/.installed

serve: .venv/.installed
	$(BIN)/qner serve

test: .venv/.dev
	$(BIN)/pytest

# The packages are mapped from several folders, which mypy can follow only once they are built.
lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	rm -rf build
	$(PIP) --no-deps --no-compile --target build/lint .
	cd build/lint && ../../$(BIN)/mypy --config-file ../../pyproject.toml qner ../../benchmarks

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/.dev: .venv/.installed
	$(PIP) --editable '.[dev]'
	touch $@
