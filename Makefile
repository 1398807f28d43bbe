# Every target builds the virtual environment that it needs.
PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet --disable-pip-version-check --no-compile --constraint constraints.txt
SOURCES := $(sort $(shell find api cli engine projections -type f -not -path '*/__pycache__/*'))
# A strict editable install links each file, so it is redone when the list of files changes.
INSTALLED := .venv/installed-$(firstword $(shell echo $(SOURCES) | cksum))

.PHONY: demo test lint docs test-hosts test-page test-model soak fuzz mutate bench

demo: .venv-demo/installed
	@.venv-demo/bin/lorelog demo

test: lint
	$(BIN)/pytest --quiet --numprocesses auto

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p lorelog
	$(BIN)/lint-imports

docs: $(INSTALLED)
	$(BIN)/python docs/reference.py

test-hosts: $(INSTALLED)
	HOSTS_BIN=$${HOSTS_BIN:-$$($(BIN)/python tests/hosts/install.py .clients)} $(BIN)/pytest --quiet -m hosts

test-page: $(INSTALLED)
	$(BIN)/pytest --quiet -m page

test-model: $(INSTALLED)
	$(BIN)/pytest --quiet -m model

soak: $(INSTALLED)
	HYPOTHESIS_PROFILE=soak $(BIN)/pytest --quiet --numprocesses auto -m 'soak or hypothesis'

fuzz: $(INSTALLED)
	$(BIN)/python $(PIP) atheris
	PYTHONPATH=tests $(BIN)/python -m faults.fuzz $(ARGS)

mutate: $(INSTALLED)
	PYTHONPATH=tests $(BIN)/python -m faults.mutate $(ARGS)

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks --out build/bench/table.md --chart build/bench/peers.svg $(ARGS)

$(INSTALLED): pyproject.toml constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/python $(PIP) --editable '.[dev]' --config-settings editable_mode=strict
	@rm -f .venv/installed-* && touch $@

.venv-demo/installed: pyproject.toml constraints.txt $(SOURCES)
	test -d .venv-demo || $(PYTHON) -m venv .venv-demo
	.venv-demo/bin/python $(filter-out --no-compile,$(PIP)) .
	@touch $@
