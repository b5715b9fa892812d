"""The records that cross boundaries, one module a topic."""
