import json
import shutil
import unicodedata
import zipfile

import pytest

from retrieval import limits
from retrieval.errors import InputError
from retrieval.records.filters import Filters
from tests.readers.test_pdf import pdf
from tests.support import hoplight, write_book
from tests.upkeep.checks import command, everything_shown, exported, found, names, statuses, texts

MAKER = "# Acme\n\nAcme is a maker of anvils. Acme sells anvils to Harbour Mills."
SECRET = "# Deals\n\nAcme is a secret partner of Zenith Labs. Acme acquired Quillon Works in Lisbon."


def write_lines(path, **lines):
    rows = [json.dumps({"_id": id_, "title": id_.title(), "text": text}) for id_, text in lines.items()]
    path.write_text("\n".join(rows), encoding="utf-8")
    return path


def test_the_same_file_twice_changes_nothing(shelf, tmp_path):
    path = write_book(tmp_path / "a.md", "Anvils", MAKER)
    copy = shutil.copy(path, tmp_path / "copy.md")
    assert statuses(shelf.add(path, path, copy)) == ["added", "unchanged", "unchanged"]
    revision = shelf.browse.revision()
    assert statuses(shelf.add(path, copy) + shelf.upload("b.md", path.read_bytes())) == ["unchanged"] * 3
    assert (shelf.browse.revision(), len(shelf.documents())) == (revision, 1)


def test_two_files_with_one_name_and_title_are_kept_and_told_apart(shelf, home, tmp_path):
    shelf.add(write_book(tmp_path / "2023/a.md", "Report", MAKER), write_book(tmp_path / "2024/a.md", "Report", SECRET))
    first, second = shelf.documents()
    assert first.label != second.label
    assert found(shelf, "Acme", Filters(books=[second.id])) == [SECRET.split("\n")[-1]]
    refusal = command(home, "remove", "Report", status=1)
    assert first.id in refusal and second.id in refusal
    shelf.remove(second.label, second.id)
    assert [document.label for document in shelf.documents()] == ["Report"]


def test_a_changed_fact_is_gone_everywhere_and_only_its_passage_is_embedded(shelf, tmp_path):
    def version(city):
        body = (
            f"# Wool\n\nHarbour Mills spins.\n\n# Acme\n\nAcme is a company based in {city}.\n\n# End\n\nThat is all."
        )
        return write_book(tmp_path / "a.md", "Firms", body)

    def shown():
        return everything_shown(shelf, "Where is Acme based?") + exported(shelf, tmp_path)

    (before,) = shelf.add(version("Lisbon"))
    assert "Lisbon" in shown()
    (after,) = shelf.add(version("Oslo"))
    assert (after.status, after.document_id) == ("updated", before.document_id)
    assert (after.passages, after.embedded_passages) == (3, 1)
    assert "lisbon" not in shown().lower()
    assert shelf.browse.entities("Acme")[0].description == "Acme is a company based in Oslo."


def test_nothing_known_only_from_a_filtered_or_removed_document_appears(shelf, tmp_path):
    def secrets(text):
        return [word for word in ("secret", "zenith", "quillon", "lisbon") if word in text.lower()]

    shelf.add(write_book(tmp_path / "b.md", "Private", SECRET), write_book(tmp_path / "a.md", "Public", MAKER))
    assert len(secrets(everything_shown(shelf, "What is Acme?"))) == 4
    filtered = everything_shown(shelf, "What is Acme?", Filters(books=["Public"]))
    assert (secrets(filtered), "anvils" in filtered) == ([], True)
    shelf.remove("Private")
    assert secrets(everything_shown(shelf, "What is Acme?") + exported(shelf, tmp_path)) == []
    command(shelf.resources.settings.home, "backup", tmp_path / "backup")
    with zipfile.ZipFile(tmp_path / "backup") as backup:
        assert b"uillon" not in backup.read("catalog.sqlite")


def test_spellings_are_one_entity_across_documents_while_a_document_joins_them(shelf, tmp_path):
    def passages(name):
        return shelf.browse.entities_by_id([id_ := shelf.curate.entity_id(name)])[id_].passages

    shelf.add(write_book(tmp_path / "a.md", "A", "Electrons carry charge. Sales teams rely on CRM every day."))
    spelled_out = "An electron is a light particle. Customer relationship management (CRM) keeps buyers loyal."
    shelf.add(write_book(tmp_path / "b.md", "B", spelled_out))
    assert shelf.curate.entity_id("Electrons") == shelf.curate.entity_id("electron")
    assert shelf.curate.entity_id("CRM") == shelf.curate.entity_id("customer relationship management")
    assert (passages("electron"), passages("CRM")) == (2, 2)
    shelf.remove("B")
    assert (passages("electron"), passages("CRM")) == (1, 1)
    assert "relationship management" not in everything_shown(shelf, "What is CRM?").lower()


def test_an_odd_title_filters_exactly(shelf, home, tmp_path):
    odd = "5\" disk \\ 100%_o'clock"
    for number, title in enumerate((odd, "5\" disk \\ 100 xo'clock", f"{odd} II")):
        shelf.add(write_book(tmp_path / f"{number}.md", title, f"Acme sells {number} disks to Harbour Mills."))
    assert [hit["original_document"] for hit in command(home, "search", "disks", "--book", odd, "--json")] == [odd]
    facts = command(home, "graph", "Acme", "--book", odd, "--json")["facts"]
    assert {source["original_document"] for fact in facts for source in fact["sources"]} == {odd}


def test_chinese_and_vietnamese_are_found_by_keyword(shelf, tmp_path):
    chinese = "北京是中国的首都，也是全国的政治和文化中心。这座城市有三千多年的历史，故宫就在城市的中央。"
    vietnamese = (
        "Đà Nẵng là một thành phố lớn ở miền Trung Việt Nam, nổi tiếng với những bãi biển đẹp và nhiều cây cầu."
    )
    outcomes = shelf.add(write_book(tmp_path / "c.md", "C", chinese), write_book(tmp_path / "v.md", "V", vietnamese))
    assert found(shelf, "首都") == [chinese]
    assert found(shelf, "da nang") == found(shelf, unicodedata.normalize("NFD", "Đà Nẵng")) == [vietnamese]
    assert all("HOPLIGHT_EMBEDDING_MODEL" in outcome.warnings[0] for outcome in outcomes)


def test_a_fact_after_a_blank_page_is_cited_as_page_3(shelf):
    shelf.upload("a.pdf", pdf([(72, 700, "Tea came by sea.")], [], [(72, 700, "Acme owns Harbour Mills.")]))
    assert shelf.search("Who owns Harbour Mills?").hits[0].source.endswith("page 3")
    assert {edge.citation.page for edge in shelf.graph("Acme").edges if "Acme" in edge.description} == {3}


def test_one_bad_file_stops_nothing_and_is_listed_until_it_is_fixed(shelf, home, tmp_path):
    write_book(tmp_path / "a.md", "A", MAKER)
    write_book(tmp_path / "c.md", "C", SECRET)
    (tmp_path / "b.pdf").write_bytes(b"not a PDF")
    (tmp_path / "loop.md").symlink_to("loop.md")
    result = hoplight(home, "add", tmp_path, tmp_path / "mistyped.md")
    assert (result.returncode, "b.pdf is damaged" in result.stderr, "Traceback" in result.stderr) == (1, True, False)
    assert set(texts(shelf)) == {"A", "C"}
    assert [failure.name for failure in shelf.failures()] == ["b.pdf"]
    assert "Not added: b.pdf" in command(home, "list")
    (tmp_path / "b.pdf").write_bytes(pdf([(72, 700, "Mended.")]))
    shelf.add(tmp_path / "b.pdf")
    assert shelf.failures() == []


def test_a_locked_pdf_is_a_failure_until_its_password_is_given_or_it_is_dismissed(shelf, home):
    data = pdf([(72, 700, "Acme owns Harbour Mills.")], encrypt="sesame")
    shelf.upload("a.pdf", data)
    shelf.upload("a.pdf", data, password="guess")
    shelf.upload("b.doc", b"old")
    assert [(f.name, f.needs_password) for f in shelf.failures()] == [("a.pdf", True), ("b.doc", False)]
    assert statuses(shelf.upload("a.pdf", data, password="sesame")) == ["added"]
    assert command(home, "dismiss") == "Dismissed: b.doc\n"
    assert shelf.failures() == []


def test_jsonl_added_again_follows_its_lines(shelf, tmp_path):
    path = write_lines(tmp_path / "a.jsonl", tea="Tea came by sea.", rice="Rice needs water.", salt="Salt is mined.")
    shelf.add(path)
    write_lines(path, oats="Oats like rain.", salt="Salt is mined.", tea="Tea came by road.")
    outcomes = {outcome.name: outcome.status for outcome in shelf.add(path)}
    assert outcomes == {"Oats": "added", "Salt": "unchanged", "Tea": "updated", "Rice": "gone"}
    assert found(shelf, "water") == ["Rice needs water."]
    assert statuses(shelf.add(path, sync=True)) == ["removed", "unchanged", "unchanged", "unchanged"]
    assert (found(shelf, "sea"), found(shelf, "water"), found(shelf, "road")) == ([], [], ["Tea came by road."])
    path.write_text(path.read_text().removesuffix('"}'))
    assert statuses(shelf.add(path)) == ["failed", "unchanged", "unchanged"]
    assert set(texts(shelf)) == {"Oats", "Salt", "Tea"}


def test_a_line_that_moves_to_another_file_keeps_its_document(shelf, tmp_path):
    first = write_lines(tmp_path / "a.jsonl", tea="Tea came by sea.", rice="Rice needs water.")
    shelf.add(first)
    rice = shelf.document("Rice").id
    write_lines(first, tea="Tea came by sea.")
    write_lines(tmp_path / "b.jsonl", rice="Rice needs water.")
    assert statuses(shelf.add(tmp_path) + shelf.add(first)) == ["unchanged"] * 3
    assert (shelf.document("Rice").id, shelf.document("Rice").file_name) == (rice, "b.jsonl")


@pytest.mark.parametrize("copy", ["archived.md", "saved.md"])
def test_an_old_version_saved_beside_the_new_one_is_kept(shelf, tmp_path, copy):
    path = write_book(tmp_path / "current.md", "Report", MAKER)
    shelf.add(path)
    shutil.copy(path, tmp_path / copy)
    write_book(path, "Report", SECRET)
    assert statuses(shelf.add(tmp_path)) == ["added", "updated"]
    assert len(found(shelf, "Acme")) == 2


def test_a_renamed_file_is_still_the_source_of_its_document(shelf, tmp_path):
    path = write_book(tmp_path / "a.md", "Report", MAKER)
    shelf.add(path)
    assert statuses(shelf.add(renamed := path.rename(tmp_path / "b.md"))) == ["unchanged"]
    assert statuses(shelf.add(write_book(renamed, "Report", SECRET))) == ["updated"]


def test_an_upload_replaces_a_whole_file_of_lines(shelf, tmp_path):
    path = write_lines(tmp_path / "a.jsonl", tea="Tea came by sea.", rice="Rice needs water.", salt="Salt is mined.")
    shelf.upload("a.jsonl", path.read_bytes())
    write_lines(path, salt="Salt is mined.", tea="Tea came by road.")
    assert statuses(shelf.upload("b.jsonl", path.read_bytes(), replaces="Tea")) == ["failed"]
    assert statuses(shelf.upload("a.jsonl", path.read_bytes(), replaces="Tea")) == ["gone", "unchanged", "updated"]
    assert [len(documents) for documents in shelf.files_named("a.jsonl").values()] == [3]
    shelf.remove(*(document.id for document in shelf.gone()))
    assert [len(documents) for documents in shelf.files_named("a.jsonl").values()] == [2]


def test_input_past_a_limit_is_refused(shelf, home, tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    assert "over the limit of 500 MB" in command(home, "add", tmp_path / "huge.txt", status=1)
    with pytest.raises(InputError, match="limit is 10,000"):
        shelf.search("a" * (limits.MAX_QUERY_CHARACTERS + 1))
    result = hoplight(home, "search", "tea", "--top-k", limits.MAX_TOP_K + 1)
    assert (result.returncode != 0, "1000" in result.stderr, "Traceback" in result.stderr) == (True, True, False)
    assert (names(shelf), texts(shelf)) == (set(), {})


def test_a_row_keeps_its_document_when_its_table_gains_a_second(library, tmp_path):
    table = tmp_path / "notes.csv"
    table.write_text("_id,title,text\na,Tides,Tides turn twice a day.\n")
    (first,) = library.add(table)
    table.write_text("_id,title,text\na,Tides,Tides turn about twice a day.\nb,Winds,Winds veer before rain.\n")
    outcomes = {outcome.name: outcome for outcome in library.add(table)}
    assert (outcomes["Tides"].status, outcomes["Tides"].document_id) == ("updated", first.document_id)
