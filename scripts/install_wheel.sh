#!/bin/sh
# Builds the wheel and installs it, at the locked versions, in a new environment at FOLDER/env.
# uv's cache has every package from set-up, so nothing is downloaded or compiled again.
set -eu
folder="${1:?Usage: install_wheel.sh FOLDER}"
checkout="$(cd "$(dirname "$0")/.." && pwd)"
python="$checkout/.venv/bin/python"

uv() {
    "$python" -m uv --quiet --offline "$@" 2>/dev/null || "$python" -m uv --quiet "$@"
}

uv build --wheel --python "$python" --out-dir "$folder/dist" "$checkout"
uv venv --clear --python "$python" "$folder/env"
uv pip install --python "$folder/env" --constraint "$checkout/requirements.lock" "$folder"/dist/hoplight-*.whl
