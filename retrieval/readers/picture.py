"""Photographs, screenshots and faxes of text. Each picture is read as a scanned page of a PDF."""

import io
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageOps, ImageSequence

from retrieval import limits
from retrieval.errors import InputError
from retrieval.readers import pdf
from retrieval.readers.file import File, check_count
from retrieval.readers.pdf import ocr
from retrieval.readers.pdf.access import PDFIUM_LOCK
from retrieval.records.documents import AddOutcome, ParsedDocument

# At this many pixels an inch, OCR is given each pixel as it is.
_RESOLUTION = 180
_LONGEST_SIDE = 3000


def read(file: File) -> Iterator[ParsedDocument | AddOutcome]:
    """A picture without text is skipped, so that a folder's photographs do not count as failures."""
    if not ocr.ocr_is_installed():
        yield AddOutcome(name=file.name, status="skipped", reason=f"it is a picture. {ocr.OCR_REMEDY}")
        return
    try:
        for document in pdf.read(replace(file, data=_as_pdf(file))):
            # The PDF's date is today's.
            yield document.model_copy(update={"metadata": document.metadata.model_copy(update={"created": None})})
    except pdf.UnreadScanError:
        yield AddOutcome(name=file.name, status="skipped", reason="OCR found no text in this picture")
    except Image.DecompressionBombError as error:
        raise InputError(f"{file.name} has too many pixels to be read. Save it at a lower resolution.") from error


def _as_pdf(file: File) -> bytes:
    saved = io.BytesIO()
    with Image.open(io.BytesIO(file.data)) as image:
        # The further frames of other formats are an animation's, or a camera's previews.
        frames = ImageSequence.Iterator(image) if image.format == "TIFF" else [image]
        check_count(file.name, getattr(image, "n_frames", 1), limits.MAX_PAGES, "pages")
        pages = [_page(frame) for frame in frames]
    with PDFIUM_LOCK, pdfium.PdfDocument.new() as document:
        for page in pages:
            with pdfium.PdfDocument(page) as single:
                document.import_pages(single)
        document.save(saved)
    return saved.getvalue()


def _page(frame: Image.Image) -> bytes:
    image = ImageOps.exif_transpose(frame)
    if image.mode.startswith(("I", "F")):
        levels = np.asarray(image, dtype=float)
        image = Image.fromarray((255 * levels / max(levels.max(), 1)).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    image = image.convert("L")
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.save(saved := io.BytesIO(), "PDF", resolution=_RESOLUTION, quality=95)
    return saved.getvalue()
