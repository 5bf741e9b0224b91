PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run test lint test-cluster docs

run: $(INSTALLED)
	$(BIN)/tripletalk serve --sample

test: lint
	$(BIN)/pytest -m "not cluster"

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-cluster: $(INSTALLED)
	$(BIN)/pytest -m cluster

docs: $(INSTALLED)
	$(BIN)/typer tripletalk.service.cli utils docs --name tripletalk --title "Command line" --output docs/cli.md

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --constraint constraints.txt --editable ".[cluster,dev]"
	touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
