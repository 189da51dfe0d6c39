PYTHON ?= python3
OUT ?= out/demo-$(shell date +%Y%m%d-%H%M%S)
BIN := .venv/bin
READY := .venv/.installed
OASIS := .venv/oasis/.installed
BENCH ?= swarm.drafts swarm.pretest swarm.peer swarm.scale swarm.archetypes swarm.million documents.long web.pages zep.cost zep.ingest zep.search zep.quality answers.candour

.PHONY: setup compiled demo test test-slow test-containers test-vllm bench lint lock

setup: $(READY)

$(READY): pyproject.toml requirements.lock
	PYTHON="$(PYTHON)" sh infra/setup.sh
	touch $@

demo: $(READY)
	$(BIN)/greenroom run examples/ferry-fares.md --agents 6 --rounds 2 \
		--draft examples/ferry-candid.md --draft examples/ferry-formal.md \
		--question "Which notice of the fare rise should we publish?" --out "$(OUT)"

# Tests start the command many times, and PYTHONDONTWRITEBYTECODE would have each start compile it.
compiled: $(READY)
	$(BIN)/python -m compileall -q services adapters simulation

test: compiled
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not slow"

test-slow: compiled
	sh infra/chromium.sh
	sh infra/tools.sh
	sh infra/zep-integrations.sh
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m slow
	$(BIN)/pytest --numprocesses 2 tests/recovery
	$(BIN)/pytest --numprocesses 2 --dist loadfile tests/deploy --ignore tests/deploy/test_topology.py
	$(BIN)/pytest tests/deploy/test_topology.py tests/slow

test-containers: $(READY)
	sh infra/check-containers.sh

test-vllm: $(READY)
	sh infra/check-vllm.sh

$(OASIS): benchmarks/swarm/setup_oasis.sh | $(READY)
	sh $< .venv/oasis
	touch $@

# One that misses a target fails the whole, but only once all have run.
bench: $(READY) $(OASIS)
	missed=0; for name in $(BENCH); do $(BIN)/python -m benchmarks.$$name || missed=1; done; exit $$missed

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Records the versions in .venv, less PyTorch's build tag so that any build of that version fits.
lock:
	$(BIN)/pip list --format=freeze --exclude greenroom --exclude pip | sed 's/+.*//' > requirements.lock
