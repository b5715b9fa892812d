"""The command line and the tools for agents."""
