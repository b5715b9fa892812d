"""HTML, EPUB and DOCX."""

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from retrieval.errors import InputError
from tests.readers.blocks import outline, texts
from tests.readers.samples import saved, zipped


def test_html_keeps_the_article_alone(read):
    document = read(
        "a.html",
        """<title>Tea</title><meta name="author" content="Acme, Inc."><body class="sidebar">
        <header>Acme site</header><nav>Home</nav><div class="cookie-banner">Accept</div>
        <ul><li><a href=a>One</a><li><a href=b>Two</a><li><a href=c>Three</a></ul>
        <div class="left-sidebar"><h1>Tea</h1><script>run()</script><p hidden>Unseen</p>
        <p>It is <b>brew</b>ed at\n90 &amp; served<sup><a href="#n">[1]</a></sup>.<br>Hot.
        <h2 id="menu">Menu</h2><table><tr><th>Kind<th>Size<th>Price
        <tr><td rowspan=2>Green<td>Cup<td>$5<tr><td>Pot<td>$10</table></div><footer>Copyright</footer>""",
    )
    assert (document.metadata.title, document.metadata.authors) == ("Tea", ("Acme, Inc.",))
    assert outline(document) == [
        (("Tea",), "It is brewed at 90 & served.\nHot."),
        (("Tea", "Menu"), "Kind: Green; Size: Cup; Price: $5"),
        (("Tea", "Menu"), "Kind: Green; Size: Pot; Price: $10"),
    ]


@pytest.mark.parametrize("encoding", ["cp1250", "utf-8", "utf-16"])
def test_html_in_its_declared_encoding_or_saved_again(read, encoding):
    assert texts(read("a.html", '<meta charset="windows-1250"><p>Plzeň</p>'.encode(encoding))) == ["Plzeň"]


def test_html_with_unclosed_tags_loses_nothing(read):
    page = "<font>word " * 5000 + "<table><tr><th>Kind<th>Price<tr><td>Green<td>5</table>"
    assert texts(read("a.html", page)) == [" ".join(["word"] * 5000), "Kind: Green; Price: 5"]


def epub(**extra):
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="book/p.opf"/></container>',
        "book/p.opf": """<package xmlns:dc="dc"><metadata><dc:title>Tea</dc:title><dc:creator>Acme</dc:creator>
            </metadata><manifest><item id="b" href="b.html"/><item id="a" href="part%201.html"/>
            <item id="n" href="toc.ncx"/></manifest><spine><itemref idref="a"/><itemref idref="b"/></spine>
            </package>""",
        "book/toc.ncx": "<ncx><navPoint><navLabel><text>Pots</text></navLabel>"
        '<content src="b.html#x"/></navPoint></ncx>',
        "book/b.html": '<html><head><title/></head><body><p id="x">Pots</p><p>Use clay.</p></body></html>',
        "book/part 1.html": "<h1>Chapter 1</h1><h2>Leaves</h2><p>Pick two.</p>",
    }
    return zipped(files | extra)


def test_epub_follows_the_spine_and_falls_back_on_its_contents(read):
    document = read("a.epub", epub())
    assert (document.metadata.title, document.metadata.author) == ("Tea", "Acme")
    assert outline(document) == [(("Chapter 1 Leaves",), "Pick two."), (("Pots",), "Use clay.")]


def test_epub_with_drm(read):
    with pytest.raises(InputError, match="DRM"):
        read("a.epub", epub(**{"META-INF/encryption.xml": '<e><CipherReference URI="book/b.html"/></e>'}))


def test_docx(read):
    word = docx.Document()
    word.add_heading("Tea", 0)
    word.add_heading("Leaves", 1)
    changed = word.add_paragraph("Pick ")._p
    changed.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>three</w:delText></w:r></w:del>"))
    changed.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>two.</w:t></w:r></w:ins>"))
    word.add_heading("Steps", 2)
    for step in ("Boil.", "Pour."):
        word.add_paragraph(step, "List Number")
    for row, values in zip(word.add_table(2, 2).rows, (("Kind", "Price"), ("Green", "5")), strict=True):
        row.cells[0].text, row.cells[1].text = values
    word.sections[0].header.paragraphs[0].text = "Running header"
    document = read("a.docx", saved(word))
    assert (document.metadata.title, document.metadata.authors, document.metadata.created) == ("Tea", (), None)
    assert outline(document)[1:] == [
        (("Leaves",), "Pick two."),
        (("Leaves", "Steps"), "1. Boil."),
        (("Leaves", "Steps"), "2. Pour."),
        (("Leaves", "Steps"), "Kind: Green; Price: 5"),
    ]


def test_docx_without_heading_styles(read):
    word = docx.Document()
    word.add_heading("On tea", 0)
    word.add_paragraph("Chapter 2: Water")
    word.add_paragraph().add_run("Hardness").bold = True
    word.add_paragraph("Soft is best.")
    assert outline(read("a.docx", saved(word))) == [((), "On tea"), (("Chapter 2: Water", "Hardness"), "Soft is best.")]
