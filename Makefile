PYTHON ?= python3
BIN := .venv/bin
ARGS ?= --sample
INSTALL := $(BIN)/pip install --constraint constraints.txt --editable

.PHONY: run test lint test-cluster docs

run: .venv/installed
	$(BIN)/tripletalk serve $(ARGS)

test: lint
	$(BIN)/pytest -m "not cluster"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-cluster: .venv/installed-dev
	$(BIN)/pytest -m cluster

docs: .venv/installed-dev
	$(BIN)/typer tripletalk.service.cli utils docs --name tripletalk --title "Command line" --output docs/cli.md

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) ".[cluster,dev]"
	touch $@ .venv/installed

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
