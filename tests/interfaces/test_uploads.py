"""An upload is only ever its own bytes, whatever file or address its name and its content point at."""

import io
import socket
import zipfile

import docx
import openpyxl
import pytest

from tests.readers.test_rich_text import epub

PRIVATE = "The combination is 4821."


def with_entities(archive, entities):
    """Each XML part declares the entities, and the word Tea becomes a use of them."""
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(saved := io.BytesIO(), "w") as new:
        for name in old.namelist():
            data = old.read(name)
            if b">Tea<" in data:
                declaration, end, body = data.rpartition(b"?>")
                data = declaration + end + entities.encode() + body.replace(b">Tea<", b">Tea &file; &web;<")
            new.writestr(name, data)
    return saved.getvalue()


def office_files():
    document, workbook = docx.Document(), openpyxl.Workbook()
    document.add_paragraph("Tea")
    workbook.active.append(["Drink"])
    workbook.active.append(["Tea"])
    for name, file in (("a.docx", document), ("a.xlsx", workbook)):
        file.save(saved := io.BytesIO())
        yield name, saved.getvalue()


def test_no_file_is_read_and_no_address_is_called(library, tmp_path):
    private = tmp_path / "private.txt"
    private.write_text(PRIVATE)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        entities = f'<!DOCTYPE a [<!ENTITY file SYSTEM "{private.as_uri()}"><!ENTITY web SYSTEM "{url}">]>'
        uploads = {name: with_entities(data, entities) for name, data in [*office_files(), ("a.epub", epub())]}
        links = f'<img src="{url}"><iframe src="{private.as_uri()}"></iframe>'
        uploads["a.html"] = f"{entities}<p>Tea &file; &web;</p>{links}".encode()
        uploads["a.md"] = f"Tea ![a]({url}) {links}".encode()
        uploads[str(private)] = b"Tea by a name that is a path."
        outcomes = [outcome for name, data in uploads.items() for outcome in library.upload(name, data)]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    passages = [library.browse.document_passages(document.id) for document in library.documents()]
    held = str([outcomes, library.documents(), passages])
    assert ("Tea by a name" in held, PRIVATE in held, private.read_text()) == (True, False, PRIVATE)
