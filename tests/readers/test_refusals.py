import io
import zipfile

import pytest

from retrieval import limits
from retrieval.errors import InputError
from retrieval.ingest.readers import SUPPORTED_SUFFIXES, read_file


def archive(content):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("other.xml", content)
    return saved.getvalue()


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


def test_an_old_format_names_the_one_to_save_as(read_all):
    with pytest.raises(InputError, match="Save it as DOCX"):
        read_all("a.doc", "x")


def test_file_size_limit(read_all, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1024**2)
    with pytest.raises(InputError, match="2 MB, over the limit of 1 MB"):
        read_all("a.txt", "x" * 2 * 1024**2)


@pytest.mark.parametrize("name", ["a.docx", "a.epub", "a.xlsx"])
def test_unpacked_size_limit(read_all, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1024**2)
    with pytest.raises(InputError, match="unpacks to 2 MB"):
        read_all(name, archive("x" * 2 * 1024**2))
