"""Questions to click, made from a database's own names and values."""

from retrieval.records.grounding import Column
from retrieval.sql.database import Database
from retrieval.sql.words import name_words
from retrieval.text.plurals import singular

_EXAMPLES = 4
_LONGEST_EXAMPLE = 40


def made_up_questions(database: Database) -> list[str]:
    """Across a foreign key where there is one, and otherwise about the largest tables' categories."""
    names, schema = database.names, database.schema
    one = {table: " ".join([*words[:-1], *map(singular, words[-1:])]) or table for table, words in names.tables.items()}
    places = sorted(database.places, key=lambda place: (-place[0].rows, place[1].distinct))
    texts = [(t.name, c, value) for t, c in places if (t.name, c.name) not in names.keys and (value := _example(c))]
    labels = {table: value for table, column, value in texts if (table, column.name) in names.labels}
    across = {
        key.to_table: f"Which {one[key.table]} belongs to the {one[key.to_table]} “{labels[key.to_table]}”?"
        for key in schema.keys
        if key.to_table in labels and key.table != key.to_table and key.table not in names.links
    }
    within = [
        f"Which {one[table]} has the {' '.join(name_words(column.label or column.name))} “{value}”?"
        for table, column, value in texts
    ]
    whole = [f"What is recorded about each {words}?" for words in one.values()]
    return [*list(across.values())[: _EXAMPLES - 1], *within, *whole][:_EXAMPLES]


def _example(column: Column) -> str:
    """A value that reads as words in a sentence, unlike a flag, a date or a paragraph."""
    values = column.examples[:3] if column.texts else ()
    worded = [value for value in values if sum(map(str.isalpha, value)) > 1 and len(value) <= _LONGEST_EXAMPLE]
    return max(worded, key=len, default="")
