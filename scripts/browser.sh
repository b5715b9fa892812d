#!/bin/sh
# The browser tests use a Chromium or Chrome that is on PATH, and otherwise Playwright's own.
set -eu
cd "$(dirname "$0")/.."

for browser in chromium chromium-browser google-chrome; do
    if command -v "$browser" >/dev/null; then
        exit 0
    fi
done
.venv/bin/playwright install chromium || {
    echo "The browser tests need Chromium. Install it, for example with: sudo apt install chromium" >&2
    exit 1
}
