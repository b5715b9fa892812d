import io

from PIL import Image

from retrieval.readers import picture
from retrieval.readers.file import File
from retrieval.readers.pdf import ocr
from tests.readers.test_pdf_scans import SENTENCE, needs_ocr, printed


def saved(image, kind, **options):
    image.save(data := io.BytesIO(), kind, **options)
    return data.getvalue()


def read_picture(data):
    (found,) = picture.read(File("note.png", "picture", data))
    return found


@needs_ocr
def test_a_picture_is_read_as_its_camera_held_it_and_has_no_date():
    exif = Image.Exif()
    exif[0x0112] = 6
    document = read_picture(saved(printed().rotate(90, expand=True), "JPEG", exif=exif))
    assert (document.text, document.metadata.created) == (SENTENCE, None)


@needs_ocr
def test_a_transparent_picture_is_read_on_white():
    assert read_picture(saved(printed(background=(0, 0, 0, 0), mode="RGBA"), "PNG")).text == SENTENCE


@needs_ocr
def test_each_page_of_a_fax_is_read():
    first, second = (printed([(text,)]).convert("L") for text in ("The lock is shut.", "The weir is open."))
    document = read_picture(saved(first, "TIFF", save_all=True, append_images=[second]))
    assert [(block.page, block.text) for block in document.blocks] == [
        (1, "The lock is shut."),
        (2, "The weir is open."),
    ]


@needs_ocr
def test_a_picture_without_text_is_skipped():
    assert read_picture(saved(Image.new("RGB", (300, 200), "teal"), "PNG")).status == "skipped"


def test_a_picture_without_ocr_is_skipped_with_the_remedy(monkeypatch):
    monkeypatch.setattr(ocr, "ocr_is_installed", lambda: False)
    assert ocr.OCR_REMEDY in read_picture(saved(printed(), "PNG")).reason
