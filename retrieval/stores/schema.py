"""The catalog's tables. A change to them needs a new FORMAT and an entry in MIGRATIONS."""

FORMAT = 3

_SINCE_FORMAT_3 = """
CREATE INDEX contents_by_size ON contents (length(original));

-- Other places that hold the same content as a document. `metadata` is as the reader gave it there.
CREATE TABLE copies (
    origin TEXT PRIMARY KEY,
    file TEXT NOT NULL,
    file_name TEXT NOT NULL,
    document_id TEXT NOT NULL,
    metadata TEXT NOT NULL
);
CREATE INDEX copies_by_document ON copies (document_id);
CREATE INDEX copies_by_file ON copies (file);

-- Documents that their file or folder no longer holds, until the user removes them or keeps them.
CREATE TABLE gone (document_id TEXT PRIMARY KEY) WITHOUT ROWID;

-- What a judge says is the right answer. `document_id` is '' for a question put to the whole library.
CREATE TABLE verdicts (
    key TEXT NOT NULL, document_id TEXT NOT NULL, judge TEXT NOT NULL, verdict TEXT NOT NULL,
    PRIMARY KEY (key, document_id, judge)
);
CREATE TABLE review_tables (name TEXT PRIMARY KEY, review TEXT NOT NULL);

-- The grid's cells that have been read. `basis` is a hash of what they were read from.
CREATE TABLE cells (
    document_id TEXT NOT NULL, question TEXT NOT NULL, reader TEXT NOT NULL, basis TEXT NOT NULL, cell TEXT NOT NULL,
    PRIMARY KEY (document_id, question, reader)
);
CREATE TRIGGER cells_go_with_passages AFTER DELETE ON passages
BEGIN DELETE FROM cells WHERE document_id = old.document_id; END;
"""

# By the format that each script upgrades from.
MIGRATIONS = {
    1: """
ALTER TABLE passages ADD COLUMN table_rows TEXT;
ALTER TABLE relations ADD COLUMN phrase TEXT NOT NULL DEFAULT '';
ALTER TABLE relations ADD COLUMN referents TEXT NOT NULL DEFAULT '[]';
""",
    # Text that these releases removed may linger in their files, their readers found no fields, and their
    # warnings had no kind.
    2: f"""{_SINCE_FORMAT_3}
INSERT INTO meta VALUES ('erased', json_object('passages', 0, 'documents', 1));
INSERT INTO meta SELECT 'to read again', json_group_array(id) FROM documents;
UPDATE documents SET warnings = (
    SELECT json_group_array(json(CASE
        WHEN value LIKE 'This document is in %, and the default embedder %' THEN json_array(value, 'embedder')
        ELSE json_quote(value)
    END)) FROM json_each(documents.warnings)
);
""",
}

SCHEMA = f"""
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE documents (
    id TEXT PRIMARY KEY,
    origin TEXT NOT NULL UNIQUE,
    file TEXT NOT NULL,            -- shared by the lines of one JSONL file
    file_name TEXT NOT NULL,
    external_id TEXT,
    fingerprint TEXT NOT NULL,
    title TEXT NOT NULL,
    author TEXT NOT NULL,
    metadata TEXT NOT NULL,        -- with the overrides applied
    overrides TEXT NOT NULL,       -- what a user has edited, which outlives a new version of the file
    extractor TEXT NOT NULL,
    warnings TEXT NOT NULL,
    added TEXT NOT NULL,
    passages INTEGER NOT NULL,
    entities INTEGER NOT NULL,
    relations INTEGER NOT NULL
);
CREATE INDEX documents_by_file ON documents (file);
CREATE INDEX documents_by_fingerprint ON documents (fingerprint);

-- What the reader gave, to index again without the file; and a PDF's bytes, to show its pages.
CREATE TABLE contents (document_id TEXT PRIMARY KEY, parsed TEXT NOT NULL, original BLOB);

CREATE TABLE passages (
    id TEXT PRIMARY KEY,
    document_id TEXT NOT NULL,
    position INTEGER NOT NULL,
    start INTEGER NOT NULL,
    "end" INTEGER NOT NULL,
    headings TEXT NOT NULL,
    page INTEGER,
    vector_key INTEGER NOT NULL,
    digest TEXT NOT NULL,          -- of all that the indexes hold about it
    content TEXT NOT NULL,
    content_terms TEXT NOT NULL,
    title_terms TEXT NOT NULL,
    tags_terms TEXT NOT NULL,
    table_rows TEXT                -- the DataTable of a passage that is rows of a table
);
CREATE INDEX passages_by_document ON passages (document_id, position);

CREATE TABLE terms (term TEXT PRIMARY KEY, passages INTEGER NOT NULL) WITHOUT ROWID;

-- `key` is the extractor's. `entity_id` is what it stands for after merges, and NULL when that is hidden.
CREATE TABLE mentions (
    passage_id TEXT NOT NULL,
    key TEXT NOT NULL,
    entity_id TEXT,
    name TEXT NOT NULL,
    type TEXT NOT NULL,
    defines INTEGER NOT NULL,
    about INTEGER NOT NULL,
    count INTEGER NOT NULL,
    aliases TEXT NOT NULL,
    vector_key INTEGER NOT NULL,
    description TEXT NOT NULL
);
CREATE UNIQUE INDEX mentions_by_passage ON mentions (passage_id, key);
CREATE INDEX mentions_by_entity ON mentions (entity_id, passage_id, about);
CREATE INDEX mentions_by_key ON mentions (key, entity_id);

CREATE TABLE short_forms (
    passage_id TEXT NOT NULL, short_key TEXT NOT NULL, key TEXT NOT NULL, PRIMARY KEY (passage_id, short_key, key)
) WITHOUT ROWID;

CREATE TABLE evidence (id TEXT PRIMARY KEY, passage_id TEXT NOT NULL, vector_key INTEGER NOT NULL, text TEXT NOT NULL);
CREATE INDEX evidence_by_passage ON evidence (passage_id);

CREATE TABLE relations (
    id TEXT PRIMARY KEY,
    passage_id TEXT NOT NULL,
    evidence_id TEXT NOT NULL,
    source_key TEXT NOT NULL,
    target_key TEXT NOT NULL,
    source_id TEXT,
    target_id TEXT,
    type TEXT NOT NULL,
    directed INTEGER NOT NULL,
    confidence REAL NOT NULL,
    signature TEXT NOT NULL,       -- the same under any chunking, so that hiding it lasts
    hidden INTEGER NOT NULL,
    phrase TEXT NOT NULL DEFAULT '',
    referents TEXT NOT NULL DEFAULT '[]'
) WITHOUT ROWID;
CREATE INDEX relations_by_passage ON relations (passage_id);
CREATE INDEX relations_by_evidence ON relations (evidence_id);
CREATE VIEW live_relations AS SELECT * FROM relations WHERE source_id <> target_id AND NOT hidden;

-- A summary of each entity's mentions.
CREATE TABLE entities (
    id TEXT PRIMARY KEY,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    type TEXT NOT NULL,
    passages INTEGER NOT NULL,
    defined INTEGER NOT NULL,
    vector_key INTEGER NOT NULL,
    aliases TEXT NOT NULL,
    description_passage_id TEXT,
    description TEXT NOT NULL
);

-- Users' edits, oldest first. `redirects` is what they and the short forms add up to; a NULL target hides.
CREATE TABLE edits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    value TEXT NOT NULL,
    summary TEXT NOT NULL,
    made TEXT NOT NULL
);
CREATE TABLE redirects (key TEXT PRIMARY KEY, target TEXT) WITHOUT ROWID;

-- By a hash of the embedded text. A move to another embedder fills `staged_vectors`, then swaps.
CREATE TABLE vectors (key INTEGER PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE staged_vectors (key INTEGER PRIMARY KEY, vector BLOB NOT NULL);

CREATE TABLE llm_replies (key TEXT PRIMARY KEY, reply TEXT NOT NULL);

-- What Milvus and FalkorDB have yet to catch up with, written in the same commit as the change.
CREATE TABLE pending (kind TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (kind, id)) WITHOUT ROWID;

-- `id` is the one in qrels and runs. `key` is the text without case, by which a typed question is recognised.
CREATE TABLE questions (id TEXT PRIMARY KEY, key TEXT NOT NULL, text TEXT NOT NULL, need TEXT NOT NULL);
CREATE INDEX questions_by_key ON questions (key);
CREATE TABLE question_sets (name TEXT NOT NULL, question_id TEXT NOT NULL, UNIQUE (name, question_id));

-- A passage, document or fact as it was when judged or ranked. It outlives its source, and never changes.
CREATE TABLE items (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    document_id TEXT NOT NULL,
    external_id TEXT,
    digest TEXT NOT NULL,          -- of the text without its white space
    start INTEGER NOT NULL,
    "end" INTEGER NOT NULL,
    citation TEXT NOT NULL,
    fact TEXT,
    text TEXT NOT NULL
);

CREATE TABLE judgments (
    question_id TEXT NOT NULL,
    item_id TEXT NOT NULL,
    role TEXT NOT NULL,            -- person, model or settled
    judge TEXT NOT NULL,
    status TEXT NOT NULL,          -- graded, skipped or cannot judge
    grade INTEGER,
    made TEXT NOT NULL,
    note TEXT NOT NULL,
    wrong_hops TEXT NOT NULL,      -- their keys, with spaces between
    PRIMARY KEY (question_id, item_id, role, judge)
) WITHOUT ROWID;

CREATE TABLE findings (id TEXT PRIMARY KEY, finding TEXT NOT NULL);

CREATE TABLE saved_settings (name TEXT PRIMARY KEY, options TEXT NOT NULL);

-- `options` is NULL for a run that was made elsewhere.
CREATE TABLE runs (name TEXT PRIMARY KEY, kind TEXT NOT NULL, options TEXT, made TEXT NOT NULL);
CREATE TABLE run_results (
    run TEXT NOT NULL,
    question_id TEXT NOT NULL,
    rank INTEGER NOT NULL,
    item_id TEXT NOT NULL,
    score REAL NOT NULL,
    PRIMARY KEY (run, question_id, rank)
) WITHOUT ROWID;
{_SINCE_FORMAT_3}"""
