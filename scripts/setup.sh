#!/bin/sh
# Makes .venv from the lock and fetches the local models. Does nothing when they are in place.
# With the argument "run" it leaves out the test tools, so that the app starts sooner.
set -eu
cd "$(dirname "$0")/.."

UV_VERSION=0.13.15
STAMP=.venv/installed
purpose="${1:-test}"

is_new_enough() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 12))' 2>/dev/null
}

find_python() {
    # pyenv's shims run only the selected version, so its installations are tried by path.
    for candidate in "${PYTHON:-python3.12}" python3.13 python3 python3.14 \
        "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.1[2-9]*/bin/python \
        "$HOME"/.local/share/uv/python/cpython-3.1[2-9]*/bin/python; do
        if is_new_enough "$candidate"; then
            echo "$candidate"
            return
        fi
    done
    cat >&2 <<'MESSAGE'
Hoplight needs Python 3.12 or later, and none was found. Install one, then run this again:
  macOS:          brew install python@3.12
  Ubuntu 24.04+:  sudo apt install python3.12-venv
  anywhere:       uv python install 3.12    (or: pyenv install 3.12)
If you have one in an unusual place: make run PYTHON=/path/to/python3.12
MESSAGE
    exit 1
}

wanted="$(pwd) $(cat requirements.lock pyproject.toml | cksum)"
if ! is_new_enough .venv/bin/python || ! grep -qsxF -e "test $wanted" -e "$purpose $wanted" "$STAMP"; then
    if ! .venv/bin/python -m uv --version >/dev/null 2>&1; then
        python="$(find_python)"
        echo "Making the environment with $python" >&2
        "$python" -m venv --clear .venv
        .venv/bin/python -m pip install --quiet "uv==$UV_VERSION"
    fi
    echo "Installing the locked packages. On x86-64 Linux with glibc before 2.38, FalkorDB is" >&2
    echo "compiled first, which needs gcc and make." >&2
    # Only Redis is compiled. The graph engine comes ready, and does the work, so Redis is not worth optimising.
    # Its own tests' fifty modules and its vector sets are never used.
    MAKEFLAGS="-j$(getconf _NPROCESSORS_ONLN) OPTIMIZATION=-Og DEBUG= DEBUG_FLAGS= TEST_MODULES= SKIP_VEC_SETS=yes"
    export MAKEFLAGS
    # Bytecode is written now, or every start would pay for it where Python may not write any.
    if [ "$purpose" = run ]; then
        .venv/bin/python -m uv pip install --python .venv --constraint requirements.lock --editable ".[ocr,postgres]"
        nice -n 19 .venv/bin/python -m compileall -q .venv/lib >/dev/null 2>&1 &
    else
        .venv/bin/python -m uv pip install --python .venv --compile-bytecode --requirement requirements.lock
        .venv/bin/python -m uv pip install --python .venv --quiet --no-deps --editable .
    fi
    # Elsewhere, FalkorDB runs only where it has a wheel, which the lock's markers cannot express.
    if [ "$(uname -sm)" != "Linux x86_64" ]; then
        .venv/bin/python -m uv pip install --python .venv --quiet --only-binary falkordblite \
            --constraint requirements.lock "$(grep -o '^falkordblite==[0-9.]*' requirements.lock)" ||
            echo "The embedded FalkorDB was not installed, so the catalog will serve the graph." >&2
    fi
    echo "$purpose $wanted" >"$STAMP"
fi

.venv/bin/python -m compileall -q retrieval ui
.venv/bin/python -m retrieval.interfaces.fetch_model --without-reader ||
    echo "Hoplight will try again when it needs a missing model." >&2
