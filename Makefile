# Every target sets up what it needs in .venv; only Python 3.11+ and make are required.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint campaign benchmark

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.with-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@

demo: .venv/.core
	$(BIN)/symbolic-nll derive laplace
	mkdir -p build
	$(BIN)/symbolic-nll handout gaussian laplace bernoulli -o build/handout.tex --force
	$(BIN)/symbolic-nll handout gaussian laplace bernoulli -o build/handout.html --force

test: .venv/.with-test
	$(BIN)/python -m pytest -n auto $(PYTEST_ARGS)

lint: .venv/.with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

campaign: .venv/.with-test
	SEEDS=5000 $(BIN)/python -m pytest -n auto -q tests/kernel/test_soundness.py tests/syntax/test_round_trip.py
	$(BIN)/python tests/support/campaign.py 1000 3000

benchmark: .venv/.with-benchmark .venv/.with-test
	$(BIN)/python -m benchmarks
