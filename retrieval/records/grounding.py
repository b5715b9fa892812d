"""A database's schema, and what a question means in it."""

from typing import Literal

from pydantic import Field

from retrieval.records.base import Record

Origin = Literal["question", "hint", "conversation"]
ValueKind = Literal["exact", "spelling", "part", "initials", "meaning", "code"]
GroundingStep = Literal["keywords", "meaning", "values", "context", "joins"]


class Column(Record):
    name: str
    # The name as it must be written in this database's SQL.
    sql: str
    type: str = ""
    # The name in full words, where a description file gives one.
    label: str = ""
    description: str = ""
    is_primary: bool = False
    # Rows with a value, different values, and how many of those are text.
    filled: int = 0
    distinct: int = 0
    texts: int = 0
    # The commonest values.
    examples: tuple[str, ...] = ()


class Table(Record):
    """Outside the default schema, `name` is "schema.table"."""

    name: str
    sql: str
    columns: tuple[Column, ...]
    description: str = ""
    is_view: bool = False
    rows: int = 0
    # As it is read. The index keeps them apart from the schema, which every question loads.
    sample_rows: tuple[tuple[str | None, ...], ...] = ()

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)


class ForeignKey(Record):
    table: str
    columns: tuple[str, ...]
    to_table: str
    to_columns: tuple[str, ...]
    # False for one that was inferred from names and values.
    is_declared: bool = True

    @property
    def ends(self) -> list[tuple[str, str]]:
        """Table and column, for each column on either side."""
        return [(self.table, name) for name in self.columns] + [(self.to_table, name) for name in self.to_columns]


class Schema(Record):
    dialect: str
    tables: tuple[Table, ...]
    keys: tuple[ForeignKey, ...] = ()
    notices: tuple[str, ...] = ()

    def table(self, name: str) -> Table:
        return next(table for table in self.tables if table.name == name)

    def sql_name(self, table: str, column: str) -> str:
        return f"{self.table(table).sql}.{self.table(table).column(column).sql}"

    def join_condition(self, key: ForeignKey) -> str:
        pairs = zip(key.columns, key.to_columns, strict=True)
        equalities = (f"{self.sql_name(key.table, one)} = {self.sql_name(key.to_table, other)}" for one, other in pairs)
        return " AND ".join(equalities) + ("" if key.is_declared else "  -- inferred")


class Keyword(Record):
    text: str
    confidence: float
    origin: Origin = "question"


class ValueMatch(Record):
    table: str
    column: str
    # Exactly as stored.
    value: str
    score: float
    # The words that led to it, and how.
    matched: str
    kind: ValueKind
    rows: int


class ColumnMatch(Record):
    table: str
    column: str
    score: float
    type: str = ""
    description: str = ""


class TableMatch(Record):
    name: str
    # The words that point at it.
    matched: tuple[str, ...] = ()
    # A bridge is there because it connects the others.
    is_bridge: bool = False


class JoinPath(Record):
    tables: tuple[str, ...]
    # Two tables have several keys between them where the question means several, or does not say which.
    keys: tuple[ForeignKey, ...]


class Grounding(Record):
    """The tables, columns and stored values that a question means, each best first."""

    database: str
    question: str
    hint: str = ""
    # For a follow-up that only changes a value: the earlier question with that value, which is what was grounded.
    rewritten_question: str = ""
    # The earlier turns that it still depends on, oldest first.
    conversation: tuple[str, ...] = ()
    keywords: tuple[Keyword, ...] = ()
    entities: tuple[Keyword, ...] = ()
    tables: tuple[str, ...] = ()
    columns: tuple[ColumnMatch, ...] = ()
    values: tuple[ValueMatch, ...] = ()
    joins: tuple[JoinPath, ...] = ()
    # Why each of `tables` is there.
    reasons: tuple[TableMatch, ...] = ()
    # Personalised PageRank, for every table that it reached.
    heat: dict[str, float] = Field(default_factory=dict)
    # To copy into the prompt of a schema selector or a SQL generator.
    block: str = ""
    # The cause, by the step that failed. The other steps' results stand.
    failed: dict[GroundingStep, str] = Field(default_factory=dict)
    notices: tuple[str, ...] = ()
    # Whether this is the result of an earlier, nearly identical question.
    reused: bool = False
    seconds: float = 0.0
