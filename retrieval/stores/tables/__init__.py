"""The catalog's tables within one transaction, one class a table."""

import sqlite3

from retrieval.stores.cache import Cache
from retrieval.stores.tables.audit import AuditTable
from retrieval.stores.tables.documents import DocumentTable
from retrieval.stores.tables.edits import EditTable
from retrieval.stores.tables.entities import EntityTable
from retrieval.stores.tables.judgments import ItemTable, JudgmentTable, QuestionTable
from retrieval.stores.tables.kept import FindingTable, RunTable, SavedSettingsTable
from retrieval.stores.tables.mentions import MentionTable
from retrieval.stores.tables.meta import MetaTable, ReplyTable
from retrieval.stores.tables.passages import PassageTable
from retrieval.stores.tables.pending import PendingTable
from retrieval.stores.tables.relations import RelationTable
from retrieval.stores.tables.vectors import StagedVectorTable, VectorTable


class Tables:
    def __init__(self, db: sqlite3.Connection, memo: Cache | None) -> None:
        # For what higher layers work out from this revision.
        self.memo = memo or Cache()
        self.meta = MetaTable(db, memo)
        self.documents = DocumentTable(db, memo)
        self.passages = PassageTable(db, memo)
        self.mentions = MentionTable(db, memo)
        self.entities = EntityTable(db, memo)
        self.relations = RelationTable(db, memo)
        self.edits = EditTable(db, memo)
        self.vectors = VectorTable(db, memo)
        self.staged_vectors = StagedVectorTable(db, memo)
        self.replies = ReplyTable(db, memo)
        self.audit = AuditTable(db, memo)
        self.pending = PendingTable(db, memo)
        self.questions = QuestionTable(db, memo)
        self.items = ItemTable(db, memo)
        self.judgments = JudgmentTable(db, memo)
        self.findings = FindingTable(db, memo)
        self.saved_settings = SavedSettingsTable(db, memo)
        self.runs = RunTable(db, memo)
