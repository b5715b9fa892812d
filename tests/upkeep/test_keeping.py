"""Adding never removes: archives, files of lines, folders and copies."""

import shutil

import pytest

from tests.readers.samples import zipped
from tests.support import write_book
from tests.upkeep.checks import command, found, statuses, texts

TEA, RICE, SALT = "Tea came by sea from Lisbon.", "Rice needs water and warmth.", "Salt is mined under the hills."


def pack(path, members):
    path.write_bytes(zipped(members))
    return path


def held(library):
    return sorted(p.content for document in library.documents() for p in library.browse.document_passages(document.id))


def test_an_unrelated_archive_of_the_same_name_takes_nothing_until_asked(shelf, home, tmp_path):
    first, second = {"readme.txt": TEA, "a.txt": RICE}, {"readme.txt": SALT, "b.txt": "Oats like rain."}
    shelf.add(path := pack(tmp_path / "Archive.zip", first))
    said = command(home, "add", pack(path, second))
    assert ("2 added, 2 gone" in said, "--sync" in said) == (True, True)
    assert held(shelf) == sorted([*first.values(), *second.values()])
    assert statuses(shelf.add(pack(path, first))) == ["gone", "gone", "unchanged", "unchanged"]
    assert {document.title for document in shelf.gone()} == {"readme", "b"}
    assert "2 removed" in command(home, "add", path, "--sync")
    assert (held(shelf), shelf.gone()) == (sorted(first.values()), [])


@pytest.mark.parametrize("archive_first", [True, False])
@pytest.mark.parametrize("uploaded", [True, False])
def test_what_was_added_on_its_own_outlives_an_archive_that_had_it(shelf, tmp_path, uploaded, archive_first):
    (alone := tmp_path / "tea.txt").write_text(TEA)
    path = pack(tmp_path / "all.zip", {"tea.txt": TEA, "rice.txt": RICE})
    steps = [lambda: shelf.upload("tea.txt", TEA.encode()) if uploaded else shelf.add(alone), lambda: shelf.add(path)]
    for step in reversed(steps) if archive_first else steps:
        step()
    assert statuses(shelf.add(pack(path, {"rice.txt": RICE}), sync=True)) == ["unchanged"]
    assert (held(shelf), shelf.document("tea").file_name) == ([RICE, TEA], "tea.txt")


def test_copies_keep_their_text_when_the_first_is_edited(shelf, tmp_path):
    (first := tmp_path / "first.txt").write_text(TEA)
    copies = [shutil.copy(first, tmp_path / name) for name in ("second.txt", "third.txt")]
    shelf.add(first, *copies)
    shelf.edit("first", {"tags": ["port"]})
    first.write_text(RICE)
    assert statuses(shelf.add(first)) == ["added", "updated"]
    assert (texts(shelf), shelf.document("third").tags) == ({"first": [RICE], "third": [TEA]}, ("port",))
    copies[1].write_text(SALT)
    shelf.add(copies[1])
    assert texts(shelf) == {"first": [RICE], "second": [TEA], "third": [SALT]}


def test_copies_that_are_edited_alike_stay_one_document(shelf, tmp_path):
    for text in (TEA, RICE):
        for name in ("a.txt", "b.txt"):
            (tmp_path / name).write_text(text)
        shelf.add(tmp_path)
    assert held(shelf) == [RICE]


@pytest.mark.parametrize("uploaded", [True, False])
def test_members_keep_their_tags_when_the_top_folder_is_renamed(shelf, tmp_path, uploaded):
    def add(members, **replacing):
        path = pack(tmp_path / "port.zip", members)
        return shelf.upload(path.name, path.read_bytes(), **replacing) if uploaded else shelf.add(path)

    add({"v1/tea.txt": TEA, "v1/logs/log.txt": RICE})
    for title in ("tea", "log"):
        shelf.edit(title, {"tags": ["port"]})
    assert statuses(add({"v2/tea.txt": TEA, "v2/logs/log.txt": SALT}, replaces="tea")) == ["unchanged", "updated"]
    assert [(document.tags, "v2" in document.origin) for document in shelf.documents()] == [(("port",), True)] * 2
    assert held(shelf) == [SALT, TEA]


def test_a_file_deleted_from_a_folder_is_listed_and_a_folder_that_is_away_removes_nothing(shelf, tmp_path):
    tea, rice = (write_book(tmp_path / "in" / f"{n}.md", n, text) for n, text in (("Tea", TEA), ("Rice", RICE)))
    shelf.add(tea.parent, write_book(tmp_path / "inner.md", "Salt", SALT))
    rice.unlink()
    (tmp_path / "inner.md").unlink()
    assert statuses(shelf.add(tea.parent)) == ["gone", "unchanged"]
    shelf.keep(*shelf.gone())
    assert (shelf.gone(), found(shelf, "water")) == ([], [RICE])
    assert statuses(shelf.add(tea.parent, sync=True)) == ["removed", "unchanged"]
    tea.unlink()
    assert statuses(shelf.add(tea.parent, sync=True)) == ["failed"]
    assert held(shelf) == [SALT, TEA]
