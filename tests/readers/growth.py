"""How much longer each reader takes for ten times the input.

python -m tests.readers.growth DATA [NAME...]

It fails if any takes more than twelve times as long, in CPU time.
"""

import html
import json
import re
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click
import docx
import pptx
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, Table

from benchmarks.datasets import BOOK, load_data_set
from retrieval.readers import read_file
from tests.readers.pdfs import flowed
from tests.readers.samples import opendocument, rtf, saved, zipped
from tests.readers.test_rich_text import epub
from tests.readers.test_sheets import sheet_file
from tests.readers.test_slides import old_box, old_slide, old_slides, open_page

_PARAGRAPHS, _MOST_TIMES, _TRIES = 600, 12, 2
_MAIL = "From: ann@example.org\nSubject: Part {}\n\n{}\n\n"

type Texts = Sequence[str]


def _rows(texts: Texts) -> list[list[object]]:
    made = [[f"R{n}", " ".join(text.split()[:3]), len(text), n * 7 % 1000] for n, text in enumerate(texts)]
    return [["Code", "Item", "Length", "Cost"], *made]


def _each(form: str, texts: Texts, joint: str = "") -> str:
    return joint.join(form.format(n, html.escape(text, quote=False)) for n, text in enumerate(texts))


def _word(texts: Texts) -> bytes:
    document = docx.Document()
    for text in texts:
        document.add_paragraph(text)
    return bytes(saved(document))


def _slides(texts: Texts) -> bytes:
    deck = pptx.Presentation()
    for text in texts[::3]:
        deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text = text
    return bytes(saved(deck))


def _cues(mark: str, texts: Texts) -> str:
    times = [f"{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}{mark}000" for n in range(len(texts) + 1)]
    return "".join(f"{n + 1}\n{times[n]} --> {times[n + 1]}\n{text}\n\n" for n, text in enumerate(texts))


_FILES: dict[str, Callable[[Texts], str | bytes]] = {
    "prose.md": lambda t: _each("## Part {}\n\n{}\n\n", t),
    "table.md": lambda t: "| A | B |\n| - | - |\n" + _each("| {} | {:.20} |\n", t),
    "prose.txt": "\n\n".join,
    "lines.jsonl": lambda t: "\n".join(json.dumps({"_id": str(n), "text": text}) for n, text in enumerate(t)),
    "records.json": lambda t: json.dumps([{"title": str(n), "text": text} for n, text in enumerate(t)]),
    "prose.html": lambda t: _each("<h2>Part {}</h2><p>{}</p>", t),
    "table.html": lambda t: f"<table><tr><th>A<th>B</tr>{_each('<tr><td>{}<td>{:.20}</tr>', t)}</table>",
    "book.epub": lambda t: epub(**{"book/b.html": _each("<h2>Part {}</h2><p>{}</p>", t)}),
    "prose.docx": _word,
    "prose.odt": lambda t: opendocument(_each("<text:p>{1}</text:p>", t)),
    "prose.rtf": lambda t: rtf(r"\par ".join(t)),
    "slides.pptx": _slides,
    "slides.odp": lambda t: opendocument("".join(open_page([(html.escape(s), 0, 0, 9, 9)]) for s in t), "presentation"),
    "slides.ppt": lambda t: old_slides(*(old_slide([old_box(text[:9], 0, 0, 9, 9)]) for text in t[::300])),
    **{f"sheet.{kind}": lambda t, kind=kind: sheet_file(kind, _rows(t)) for kind in ("csv", "xlsx", "xls", "ods")},
    "letter.eml": lambda t: _MAIL.format(1, "\n\n".join(t)),
    "letters.mbox": lambda t: _each(f"From ann Mon Jan  6 09:00:00 2031\n{_MAIL}", t),
    "talk.srt": partial(_cues, ","),
    "talk.vtt": lambda t: f"WEBVTT\n\n{_cues('.', t)}",
    "files.zip": lambda t: zipped({f"{n}.txt": text for n, text in enumerate(t[::3])}),
    "prose.pdf": lambda t: flowed(*(Paragraph(html.escape(s), getSampleStyleSheet()["BodyText"]) for s in t[::3])),
    "ruled.pdf": lambda t: flowed(Table(_rows(t), style=[("GRID", (0, 0), (-1, -1), 1, "black")])),
    "unruled.pdf": lambda t: flowed(Table(_rows(t))),
}


def reading_seconds(path: Path, content: str | bytes, times: int) -> float:
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return (
        min(timeit.repeat(lambda: list(read_file(path)), timer=time.process_time, number=times, repeat=_TRIES)) / times
    )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", type=click.Choice(list(_FILES)), nargs=-1)
def main(data: Path, names: Sequence[str]) -> None:
    lines = load_data_set(data, BOOK).corpus.read_text("utf-8").splitlines()
    texts = [re.sub(r"[^\w .]", "", line, flags=re.ASCII) for line in lines if len(line) > 200][:_PARAGRAPHS]
    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in names or _FILES:
            more = [
                f"{word} {text}" for word in "Now So Yet Then Also Still Here Thus And But".split() for text in texts
            ]
            small = reading_seconds(Path(scratch, name), _FILES[name](more[: len(texts)]), 3)
            ratios.append(reading_seconds(Path(scratch, name), _FILES[name](more), 1) / small)
            click.echo(f"{name:<14}{1000 * small:6.0f} ms, and {ratios[-1]:4.1f} times that")
    sys.exit(max(ratios) > _MOST_TIMES)


if __name__ == "__main__":
    main()
