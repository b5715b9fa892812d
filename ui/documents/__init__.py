"""The parts of the Document Library page."""
