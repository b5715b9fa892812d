"""The catalog's tables within one transaction, one class a table."""

import sqlite3

from retrieval.stores.cache import Cache
from retrieval.stores.tables.audit import AuditTable
from retrieval.stores.tables.documents import DocumentTable
from retrieval.stores.tables.edits import EditTable
from retrieval.stores.tables.entities import EntityTable
from retrieval.stores.tables.judgments import ItemTable, JudgmentTable, QuestionTable
from retrieval.stores.tables.kept import (
    CellTable,
    FindingTable,
    QuoteTable,
    ReviewTableTable,
    RunTable,
    SavedSettingsTable,
    VerdictTable,
)
from retrieval.stores.tables.mentions import MentionTable
from retrieval.stores.tables.meta import MetaTable, ReplyTable
from retrieval.stores.tables.origins import OriginTable
from retrieval.stores.tables.passages import PassageTable
from retrieval.stores.tables.pending import PendingTable
from retrieval.stores.tables.relations import RelationTable
from retrieval.stores.tables.vectors import StagedVectorTable, VectorTable


class Tables:
    def __init__(self, db: sqlite3.Connection, cache: Cache | None) -> None:
        # For what higher layers work out from this revision.
        self.cache = cache or Cache()
        self.meta = MetaTable(db, cache)
        self.documents = DocumentTable(db, cache)
        self.origins = OriginTable(db, cache)
        self.passages = PassageTable(db, cache)
        self.mentions = MentionTable(db, cache)
        self.entities = EntityTable(db, cache)
        self.relations = RelationTable(db, cache)
        self.edits = EditTable(db, cache)
        self.vectors = VectorTable(db, cache)
        self.staged_vectors = StagedVectorTable(db, cache)
        self.replies = ReplyTable(db, cache)
        self.audit = AuditTable(db, cache)
        self.pending = PendingTable(db, cache)
        self.questions = QuestionTable(db, cache)
        self.items = ItemTable(db, cache)
        self.judgments = JudgmentTable(db, cache)
        self.findings = FindingTable(db, cache)
        self.saved_settings = SavedSettingsTable(db, cache)
        self.runs = RunTable(db, cache)
        self.verdicts = VerdictTable(db, cache)
        self.review_tables = ReviewTableTable(db, cache)
        self.cells = CellTable(db, cache)
        self.quotes = QuoteTable(db, cache)
