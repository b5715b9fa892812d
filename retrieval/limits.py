"""Sizes past which input is refused at once. docs/sources.md lists them for users."""

MAX_FILE_BYTES = 500 * 1024**2
MAX_UNPACKED_BYTES = 2 * 1024**3
MAX_ARCHIVE_FILES = 10_000
MAX_ARCHIVE_DEPTH = 5
# Of a Word, PowerPoint or OpenDocument file. A page of text has about 500.
MAX_XML_ELEMENTS = 2_000_000
MAX_SHEET_CELLS = 20_000_000
MAX_TABLE_CELLS = 5_000_000
MAX_TABLE_ROWS = 100_000
# A table's later rows are searched, but are not in the graph.
MAX_GRAPH_ROWS = 1_000
# Of a title, an author's name or a tag, which are stored with every passage.
MAX_NAME_CHARACTERS = 500
MAX_PAGES = 10_000
MAX_QUERY_CHARACTERS = 10_000
MAX_TOP_K = 1_000
MAX_REQUEST_BYTES = 2 * 1024**2
