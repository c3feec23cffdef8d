# `make demo` and `make test` need only Python 3.11 or later: they make their own environment and server.
PYTHON ?= python3
BIN := .venv/bin
# `make test COVERAGE=1` measures which lines run, and `make coverage` then reports it.
PYTEST = PYTHONDONTWRITEBYTECODE= $(BIN)/$(if $(COVERAGE),coverage run -m )pytest --numprocesses=2 --dist=loadfile --no-loadscope-reorder $(if $(filter --thorough,$(PYTEST_ARGS)),--timeout=3600) $(PYTEST_ARGS)

.PHONY: demo stop docs test test-restarts test-lowest coverage lint

# The samples go to the clone's own database, never to one above it or in the environment.
demo: .venv/product
	NEO4J_URI= TRUSTGRAPH_HOME=.trustgraph $(BIN)/python examples/demo.py

stop: .venv/product
	NEO4J_URI= TRUSTGRAPH_HOME=.trustgraph $(BIN)/python examples/demo.py --stop
	TRUSTGRAPH_HOME=.trustgraph $(BIN)/trustgraph server stop

docs: .venv/dev
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env docs build/docs
	@echo "Open build/docs/index.html."

test: .venv/dev
	$(PYTEST) -m "not restarts"

test-restarts: .venv/dev
	$(PYTEST) -m restarts

test-lowest: .venv/dev
	scripts/test_lowest.sh

# The fifteen files with the least coverage, and the total. `.venv/bin/coverage report --show-missing` has the rest.
coverage: .venv/dev
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report --sort=cover >build/coverage/report.txt
	@sed -n '1,17p;$$p' build/coverage/report.txt

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/product: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[serve]'
	@# The java extra is only for a machine that has no Java 17 or later.
	@$(BIN)/python -c 'from trustgraph.server.java import find_java; find_java()' 2>/dev/null \
		|| $(BIN)/pip install --quiet --editable '.[java]'
	@touch $@

.venv/dev: .venv/product
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@
