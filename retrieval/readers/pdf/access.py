"""Opening a PDF with pdfium, which is not thread-safe: every call to it happens under one lock."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import pypdfium2 as pdfium

from retrieval import limits
from retrieval.errors import InputError, PasswordRequiredError

PDFIUM_LOCK = threading.RLock()

_MAX_SIDE_PIXELS = 3000


@contextmanager
def open_pdf(data: bytes, name: str, password: str | None) -> Iterator[pdfium.PdfDocument]:
    """The document, without the lock, so that a long read does not hold up a citation's preview."""
    with PDFIUM_LOCK:
        document = _load(data, name, password)
        pages = len(document)
        document.init_forms()
    try:
        if pages > limits.MAX_PAGES:
            raise InputError(f"{name} has {pages:,} pages, over the limit of {limits.MAX_PAGES:,}. Split it up.")
        yield document
    finally:
        with PDFIUM_LOCK:
            document.close()


@contextmanager
def locked_page(document: pdfium.PdfDocument, number: int) -> Iterator[pdfium.PdfPage]:
    """A page, counted from 1. It is closed here, as the garbage collector would close it without the lock."""
    with PDFIUM_LOCK:
        page = document[number - 1]
        try:
            yield page
        finally:
            page.close()


def render_scale(page: pdfium.PdfPage, wanted: float) -> float:
    return float(min(wanted, _MAX_SIDE_PIXELS / max(page.get_size())))


def _load(data: bytes, name: str, password: str | None) -> pdfium.PdfDocument:
    # A file that is only copy-restricted opens with no password, and refuses one that was meant for another file.
    for attempt in dict.fromkeys((None, password)):
        try:
            return pdfium.PdfDocument(data, password=attempt)
        except pdfium.PdfiumError as error:
            if error.err_code == pdfium.raw.FPDF_ERR_SECURITY:
                raise InputError(f"{name} is locked by DRM or a certificate. Add an unprotected copy.") from error
            if error.err_code != pdfium.raw.FPDF_ERR_PASSWORD:
                raise InputError(f"{name} is damaged, or is not really a PDF. Download or export it again.") from error
    if password:
        raise PasswordRequiredError(f"The password for {name} is wrong. Try again with the one that opens it.")
    raise PasswordRequiredError(f"{name} is protected by a password. Add it again with its password.")
