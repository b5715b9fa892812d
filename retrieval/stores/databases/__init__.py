"""Users' own databases, which are only ever read, and the index of their values."""
