PYTHON ?= python3
BIN := .venv/bin

.PHONY: release test stubs bench bench-class fairness calibrate rehearse

release: .venv/.release
	@$(BIN)/taxikit release --config assignment.toml --out dist

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q -n auto --dist worksteal

stubs: .venv/.release
	$(BIN)/python -m taxikit.building.stubs

calibrate: .venv/.release
	$(BIN)/taxikit calibrate --config assignment.toml

bench: .venv/.dev
	$(BIN)/python -m benchmarks.speed

bench-class: .venv/.dev
	$(BIN)/python -m benchmarks.classes

fairness: .venv/.dev
	$(BIN)/python -m benchmarks.fairness

rehearse: release
	$(BIN)/python -m benchmarks.rehearsal dist/autograder.zip $(PYTHONS)

.venv/.release: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.dev: .venv/.release
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@
