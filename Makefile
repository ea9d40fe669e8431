PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -q -n auto --dist worksteal

.PHONY: release lint test quick test-part test-slow stubs calibrate calibrate-all
.PHONY: fairness mutants bench bench-class rehearse

release: .venv/.release
	@$(BIN)/taxikit release --config assignment.toml --out dist

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: lint
	$(PYTEST)

# For everyday work: only tests that need no release, no worker and no browser.
quick: .venv/.dev
	$(PYTEST) $(addprefix tests/test_,chance.py config.py engine.py envs.py loading.py policy.py solution.py) \
		tests/test_parts.py -k "not (test_a_mistake_is or habits)"

test-part: .venv/.dev
	$(PYTEST) -m "" -k "$(or $(PART),$(error Name one, as in: make test-part PART=sarsa))"

test-slow: .venv/.dev
	$(PYTEST) -m slow

stubs: .venv/.release
	$(BIN)/python -m taxikit.building.stubs

calibrate: .venv/.release
	$(BIN)/taxikit calibrate --config assignment.toml

calibrate-all: .venv/.dev
	$(BIN)/python -m benchmarks.calibration $(PART)

mutants: .venv/.dev
	$(BIN)/python -m benchmarks.mutants $(PART)

bench: .venv/.dev
	$(BIN)/python -m benchmarks.speed

bench-class: .venv/.dev
	$(BIN)/python -m benchmarks.classes

fairness: .venv/.dev
	$(BIN)/python -m benchmarks.fairness

rehearse: release
	$(BIN)/python -m benchmarks.rehearsal dist/autograder.zip $(PYTHONS)

.venv/.release: pyproject.toml
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.dev: .venv/.release
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@
