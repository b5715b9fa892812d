"""These commands are now beside those for judgments."""

from retrieval.interfaces.cli.judgments import eval_, tune

COMMANDS = (eval_, tune)
