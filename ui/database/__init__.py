"""The parts of the Database page."""
