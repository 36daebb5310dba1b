PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: run chat test lint constraints

run: $(VENV)/.run
	@exec $(BIN)/novaberg up

chat: $(VENV)/.run
	@exec $(BIN)/novaberg chat

test: $(VENV)/.test
	@# The tests start many processes, and each would otherwise compile the source again where bytecode is off.
	@$(BIN)/python -m compileall -q novaberg_app workers migrations tests/support
	$(BIN)/python -m pytest -n 3 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: $(VENV)/.test node_modules/.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

# Pins the newest versions that setup.cfg allows.
constraints:
	$(PYTHON) -m venv --clear build/constraints
	build/constraints/bin/pip install --quiet --editable '.[test]'
	build/constraints/bin/pip freeze --exclude-editable > constraints.txt

node_modules/.done: package.json
	npm install --silent --no-audit --no-fund
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Novaberg needs Python 3.11 or newer. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: setup.cfg constraints.txt | $(BIN)/pip
	$(BIN)/pip install --constraint constraints.txt --editable .
	@touch $@

$(VENV)/.test: setup.cfg constraints.txt | $(BIN)/pip
	$(BIN)/pip install --constraint constraints.txt --editable '.[test]'
	@touch $@ $(VENV)/.run
