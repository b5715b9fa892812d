"""Tables and archives in a library, and files that are added again after their reader has improved."""

from dataclasses import replace

from retrieval.ingest.pipeline import add_sources
from retrieval.ingest.sources import read_path
from retrieval.records.documents import Block
from tests.readers.pdfs import column, pdf
from tests.readers.samples import zipped
from tests.upkeep.checks import KEYWORD, statuses, texts


def add_as_once_read(library, path, text):
    source = next(read_path(path, None))
    document = source.document.model_copy(update={"blocks": (Block(text=text),), "tables": ()})
    return add_sources(library.resources, [replace(source, document=document)])[0].document_id


def test_a_table_that_was_read_as_plain_text_gains_its_cells(shelf, tmp_path):
    (path := tmp_path / "boats.csv").write_text("Boat,Length\nTern,12")
    first = add_as_once_read(shelf, path, "boat: Tern; length: 12")
    assert [(outcome.status, outcome.document_id) for outcome in shelf.add(path)] == [("updated", first)]
    (hit,) = shelf.search("Tern", None, KEYWORD).hits
    assert [(cell.label, cell.headers, cell.value) for cell in hit.table.cells()] == [("Tern", ("Length",), "12")]
    assert statuses(shelf.add(path)) == ["unchanged"]


def test_a_pdf_that_has_moved_since_is_still_known(shelf, tmp_path):
    (path := tmp_path / "crew.pdf").write_bytes(pdf(column(50, ["The crew is part-time."])))
    first = add_as_once_read(shelf, path, "The crew is parttime.")
    (outcome,) = shelf.add(path.rename(tmp_path / "moved.pdf"))
    assert (outcome.status, outcome.document_id) == ("updated", first)


def test_a_new_version_of_an_archive_changes_only_what_changed_in_it(shelf, tmp_path):
    path, report = tmp_path / "port.zip", pdf(column(50, ["The port is open."]))
    path.write_bytes(zipped({"a/log.txt": "Calm.", "b/log.txt": "Windy.", "port.pdf": report, "old.txt": "Gone."}))
    assert statuses(shelf.add(path)) == ["added"] * 4
    path.write_bytes(zipped({"a/log.txt": "Calm.", "b/log.txt": "Stormy.", "port.pdf": report, "x.exe": "x"}))
    assert statuses(shelf.add(path, sync=True)) == ["removed", "skipped", "unchanged", "unchanged", "updated"]
    assert "old" not in texts(shelf)
    with shelf.resources.catalog.snapshot() as tables:
        assert tables.documents.id_by_original(report) in tables.documents.all()
