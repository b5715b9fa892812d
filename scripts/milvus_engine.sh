#!/bin/sh
# Milvus Lite 2.5 ships its makers' C++ engine, which the store tests reach by URL as they would a server.
set -eu
cd "$(dirname "$0")/.."

[ -d .venv/milvus-engine/milvus_lite ] ||
    .venv/bin/python -m uv pip install --quiet --python .venv --target .venv/milvus-engine --no-deps milvus-lite==2.5.1
