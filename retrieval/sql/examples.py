"""Questions to click, made from a database's own names and values."""

from retrieval.sql.database import Database

_COUNT = 4


def example_questions(database: Database) -> list[str]:
    """Across a foreign key where there is one, and otherwise about the largest tables' categories."""
    names, schema = database.names, database.schema
    spoken = {table: " ".join(words) for table, words in names.tables.items()}
    texts = [(t, c) for t, c in database.places if c.texts and c.examples and (t.name, c.name) not in names.keys]
    labels = {t.name: max(c.examples[:3], key=len) for t, c in reversed(texts) if (t.name, c.name) in names.labels}
    across = {
        key.to_table: f"Which {spoken[key.table]} rows have the {spoken[key.to_table]} {labels[key.to_table]}?"
        for key in schema.keys
        if key.to_table in labels and key.table != key.to_table and key.table not in names.links
    }
    within = [
        f"How many {spoken[table.name]} rows have the {column.name.replace('_', ' ')} {column.examples[0]}?"
        for table, column in sorted(texts, key=lambda place: (-place[0].rows, place[1].distinct))
    ]
    counting = [f"How many {words} rows are there?" for words in spoken.values()]
    return [*list(across.values())[: _COUNT - 1], *within, *counting][:_COUNT]
