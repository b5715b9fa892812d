BIN := .venv/bin

.PHONY: run test lint setup lock benchmark

run: setup
	$(BIN)/hoplight app $(if $(PORT),--port $(PORT))

test: lint
	@sh scripts/browser.sh
	$(BIN)/pytest $(TESTS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup:
	@sh scripts/setup.sh

# This form of lock records no download addresses.
lock: setup
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.12 \
		--no-header --no-annotate --quiet --output-file requirements.lock

benchmark: setup
	$(BIN)/python -m benchmarks.retrieval $(DATA)
