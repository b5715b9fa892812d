"""The views that show a library with no search: themes, entities, the grid, and what changed."""
