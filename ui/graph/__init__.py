"""The parts of the Knowledge Graph page."""
