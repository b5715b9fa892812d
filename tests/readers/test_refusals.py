import pytest

from retrieval import limits
from retrieval.errors import InputError
from retrieval.readers import SUPPORTED_SUFFIXES, read_file
from tests.readers.samples import edited, word, zipped


def archive(content):
    return zipped({"other.xml": content})


@pytest.mark.parametrize("suffix", sorted(SUPPORTED_SUFFIXES))
@pytest.mark.parametrize(
    "content",
    [b"", b" \r\n", bytes(range(256)) * 8, b"%PDF-1.7 cut", archive("x")],
    ids="empty blank binary pdf zip".split(),
)
def test_an_unreadable_file_is_an_input_error_that_names_it(read_all, suffix, content):
    with pytest.raises(InputError, match=f"report{suffix}"):
        read_all(f"report{suffix}", content)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="cannot be opened"):
        list(read_file(tmp_path / "a.md"))


def test_an_unread_format_names_the_one_to_save_as(read_all):
    with pytest.raises(InputError, match="Save it as DOCX"):
        read_all("a.pages", "x")


def test_file_size_limit(read_all, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1024**2)
    with pytest.raises(InputError, match="2 MB, over the limit of 1 MB"):
        read_all("a.txt", "x" * 2 * 1024**2)


@pytest.mark.parametrize("name", ["a.docx", "a.epub", "a.xlsx"])
def test_unpacked_size_limit(read_all, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1024**2)
    with pytest.raises(InputError, match="unpacks to 2 MB"):
        read_all(name, archive("x" * 2 * 1024**2))


def test_a_document_of_endless_empty_paragraphs(read_all):
    content = edited(word("One word."), b"<w:body>", b"<w:body>" + b"<w:p/>" * limits.MAX_XML_ELEMENTS)
    with pytest.raises(InputError, match="XML elements, over the limit of 2,000,000"):
        read_all("a.docx", content)


def test_table_size_limit(read_all, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TABLE_CELLS", 5)
    with pytest.raises(InputError, match=r"a\.csv: A table has 3 rows of 2 columns"):
        read_all("a.csv", "a,b\n1,2\n3,4")


def test_an_endless_title_is_cut(read):
    document = read("a.html", f"<title>{'Long ' * 200_000}</title>Text.")
    assert (len(document.metadata.title), document.warnings) == (500, ("Its title was cut at 500 characters.",))
