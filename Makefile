BIN := .venv/bin

.PHONY: run test lint setup lock benchmark benchmark-speed

# What the first start imports is compiled once, and not by each of its processes.
run: export PYTHONDONTWRITEBYTECODE :=
run:
	@sh scripts/setup.sh run
	$(BIN)/hoplight app $(if $(PORT),--port $(PORT))

test: lint
	@sh scripts/browser.sh
	@sh scripts/milvus_engine.sh
	$(BIN)/python -m retrieval.interfaces.fetch_model
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile $(TESTS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup:
	@sh scripts/setup.sh

# This form of lock records no download addresses.
lock: setup
	$(BIN)/uv pip compile pyproject.toml --extra dev --extra ocr --extra postgres --universal --python-version 3.12 \
		--no-header --no-annotate --quiet --output-file requirements.lock

benchmark: setup
	$(BIN)/python -m benchmarks.retrieval $(DATA)

# LightRAG's pins conflict with the lock, so it gets a folder of its own.
benchmark-speed: setup
	$(BIN)/uv pip install --quiet --python $(BIN)/python --target .venv/lightrag lightrag-hku==1.5.7
	$(BIN)/python -m benchmarks.speed $(DATA) --home $(or $(LIBRARIES),.venv/libraries) --lightrag .venv/lightrag \
		--size $(or $(SIZE),book) $(if $(RELEASE),--release $(RELEASE))
