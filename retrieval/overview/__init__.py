"""Finding one's way in a library: its themes, its entities, and its documents side by side."""
