PYTHON ?= python3
BIN := .venv/bin
UV := .uv/bin/uv
SYNC := $(UV) sync --frozen --inexact --compile-bytecode --quiet

.PHONY: install install-tools install-extras run demo test test-slow test-slurm test-lowest lint docs bench

install: .venv/installed

# uv has an environment of its own, because it makes .venv with the Python in .python-version.
$(UV):
	$(PYTHON) -m venv .uv
	.uv/bin/pip install --quiet uv

.venv/installed: uv.lock .python-version | $(UV)
	$(SYNC) --no-dev
	touch $@

install-tools: install
	$(SYNC)

install-extras: install
	$(SYNC) --all-extras

run: install
	$(BIN)/snakemake --cores all

demo: install
	$(BIN)/snakemake --cores all --config scale=0.08 results=results-demo

test: install-tools
	$(BIN)/pytest --numprocesses auto -m "not slow"

test-slow: install-extras
	$(BIN)/pytest --numprocesses auto --dist worksteal -m slow --durations 10

test-slurm: install-extras
	$(BIN)/pytest tests/cluster

test-lowest: install
	UV=$(UV) tests/lowest-versions

lint: install-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

docs: install
	$(BIN)/python docs/write_config_reference.py

# make bench BENCH='lns ils --peer "lns=COMMAND"' times some stages, and a peer that is not a package.
bench: install
	$(SYNC) --all-extras --group bench
	$(BIN)/python -m benchmarks $(BENCH)

include fanova.mk
