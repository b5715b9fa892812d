"""Sizes past which input is refused at once. docs/sources.md lists them for users."""

MAX_FILE_BYTES = 500 * 1024**2
MAX_UNPACKED_BYTES = 2 * 1024**3
MAX_PAGES = 10_000
MAX_QUERY_CHARACTERS = 10_000
MAX_TOP_K = 1_000
MAX_REQUEST_BYTES = 2 * 1024**2
