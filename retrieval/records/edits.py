"""A user's correction to the graph."""

from datetime import datetime
from typing import Literal

from retrieval.records.base import Record

EditKind = Literal["merge", "rename", "hide entity", "hide relation", "split"]


class Edit(Record):
    """`subject` is an entity's key or a relation's signature, since those outlive re-indexing."""

    id: int
    kind: EditKind
    subject: str
    # The key merged into, the new name, the ids of the documents split off, or a relation's later signatures.
    value: str
    summary: str
    made: datetime
