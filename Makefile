PYTHON ?= python3
OUT ?= out/demo-$(shell date +%Y%m%d-%H%M%S)
BIN := .venv/bin
READY := .venv/.installed

.PHONY: setup demo test test-slow bench lint lock

setup: $(READY)

$(READY): pyproject.toml requirements.lock
	PYTHON="$(PYTHON)" sh infra/setup.sh
	touch $@

demo: $(READY)
	$(BIN)/greenroom run examples/ferry-fares.md --agents 8 --rounds 4 \
		--question "How will riders react to the fare rise?" --out "$(OUT)"

test: $(READY)
	sh infra/chromium.sh
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-slow: $(READY)
	$(BIN)/pytest tests/slow smoke_tests

bench: $(READY)
	$(BIN)/python -m benchmarks.zep.cost
	$(BIN)/python -m benchmarks.zep.search
	$(BIN)/python -m benchmarks.zep.quality

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Records the versions in .venv, less PyTorch's build tag so that any build of that version fits.
lock:
	$(BIN)/pip list --format=freeze --exclude greenroom --exclude pip | sed 's/+.*//' > requirements.lock
