PYTHON ?= python3
PORT ?= 8501
BIN := .venv/bin
NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 15) and "banditscope needs Python 3.15 or later. Name one with PYTHON=python3.15.")'

.PHONY: run test lint bench

run: .venv/requirements.txt
	$(BIN)/python cli.py --port $(PORT)

test: .venv/requirements-dev.txt
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null \
		|| command -v chromium-headless-shell >/dev/null \
		|| $(BIN)/playwright install chromium \
		|| echo "No Chromium on PATH, and Playwright could not fetch one: browser tests will skip."
	$(BIN)/python -m pytest -n 2 --dist worksteal

lint: .venv/requirements-dev.txt node_modules/package.json.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npm run --silent lint

bench: .venv/requirements-dev.txt
	$(BIN)/python -m benchmarks $(ONLY)

# A copy of each list of requirements records what has been installed.
.venv/%.txt: %.txt requirements.txt
	@$(BIN)/python $(NEW_ENOUGH) 2>/dev/null \
		|| { $(PYTHON) $(NEW_ENOUGH) && $(PYTHON) -m venv --clear .venv; }
	$(BIN)/python -m pip install --quiet -r $<
	@cp $< $@

# Only `make lint` needs Node.js.
node_modules/package.json.installed: package.json
	npm install --no-audit --no-fund --loglevel=error
	@cp $< $@
