"""Every command, with its module. A module is imported only when its command is run, so that help comes at once."""

from importlib import import_module

import click

# By the heading in `hoplight --help`: each command's name, the module whose COMMANDS has it, and its summary.
_SECTIONS = {
    "Start": (
        ("app", "app", "Start the app."),
        ("serve", "serving", "Serve the HTTP API."),
        ("mcp", "serving", "Serve the agent tools over MCP."),
    ),
    "Find your way": (
        ("themes", "overview", "Show what the documents are about."),
        ("cast", "overview", "List the main people, organisations or places."),
        ("profile", "overview", "Show an entity's facts, timeline and documents."),
        ("grid", "review", "Put the same questions to each document."),
        ("tables", "review", "List or delete saved review tables."),
        ("changes", "overview", "Show what changed between two documents."),
    ),
    "Search and ask": (
        ("ask", "ask", "Answer a question, with citations."),
        ("search", "search", "Find passages."),
        ("graph", "graph", "Search the knowledge graph."),
        ("connect", "graph", "Show the best paths between two entities."),
        ("analyse", "search", "Show what a question asks for, and the strategy that suits it."),
        ("synonyms", "search", "Show or change the library's synonyms."),
        ("ground", "ground", "Find the tables, columns and values that a question means."),
    ),
    "Documents": (
        ("add", "documents", "Add files or folders."),
        ("list", "documents", "List the library's documents."),
        ("read", "documents", "Print a document's outline or text."),
        ("edit", "documents", "Change what is recorded about a document."),
        ("replace", "documents", "Give a document a new version."),
        ("remove", "documents", "Remove documents."),
        ("dismiss", "documents", "Stop listing files that could not be added."),
        ("import", "documents", "Import another system's documents and graph."),
    ),
    "The graph": (
        ("entities", "graph", "List, merge, rename or hide entities."),
        ("relations", "graph", "List an entity's relations, or hide one."),
        ("split", "overview", "Split off an entity's namesake, by document."),
        ("edits", "graph", "List the corrections made to the graph."),
        ("undo", "graph", "Take back a correction."),
        ("export", "graph", "Write the entity graph as GraphML."),
    ),
    "Judge and evaluate": (
        ("judgments", "judgments", "Import and export judgments, questions and runs."),
        ("answers", "review", "Confirm or correct short answers, and score readers."),
        ("run", "search", "Print a TREC run for a file of queries."),
        ("eval", "judgments", "Score searches against the judgments."),
        ("tune", "judgments", "Tune the search on the judgments."),
    ),
    "Libraries": (
        ("libraries", "libraries", "List, create or delete libraries."),
        ("backup", "libraries", "Save the library as one file."),
        ("restore", "libraries", "Make a library from a backup."),
        ("doctor", "libraries", "Check the library and repair it."),
        ("reindex", "libraries", "Rebuild the indexes."),
    ),
}
_MODULES = {name: module for commands in _SECTIONS.values() for name, module, _ in commands}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        commands: tuple[click.Command, ...] = import_module(f"{__package__}.{_MODULES[cmd_name]}").COMMANDS
        return next(command for command in commands if command.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand:
            # Click suggests only from commands that are loaded.
            raise click.NoSuchCommand(args[0], possibilities=_MODULES, ctx=ctx) from None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for heading, commands in _SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), summary) for name, _, summary in commands])
