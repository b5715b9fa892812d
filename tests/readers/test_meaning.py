"""What type, fields and pictures mean is kept, in every format that can have them."""

import pytest
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from tests.readers.blocks import texts
from tests.readers.samples import edited, opendocument, rtf, saved, slide, span, word, word_run, workbook


def cases(files):
    return pytest.mark.parametrize(("name", "content"), files.items(), ids=files)


def rich_cell(*runs):
    parts = [run if isinstance(run, str) else TextBlock(InlineFont(**run[1]), run[0]) for run in runs]
    return workbook([CellRichText(parts)])


def old_rich_cell(*runs):
    book = xlwt.Workbook()
    book.add_sheet("Sheet1").write_rich_text(
        0, 0, [(r, xlwt.Font()) if isinstance(r, str) else (r[0], xlwt.easyfont(r[1])) for r in runs]
    )
    return saved(book)


def ods_cell(markup):
    cell = f'<table:table-cell office:value-type="string"><text:p>{markup}</text:p></table:table-cell>'
    return opendocument(
        f'<table:table table:name="Sheet1"><table:table-row>{cell}</table:table-row></table:table>', "spreadsheet"
    )


@cases(
    {
        "a.docx": word("Rent is ", word_run("90", "<w:strike/>"), "95 a week."),
        "double.docx": word("Rent is ", word_run("90", "<w:dstrike/>"), "95 a week."),
        "a.pptx": slide("Rent is ", ("90", {"strike": "sngStrike"}, None), "95 a week."),
        "a.odt": opendocument(f"<text:p>Rent is {span('struck', 90)}95 a week.</text:p>"),
        "a.ods": ods_cell(f"Rent is {span('struck', 90)}95 a week."),
        "a.rtf": rtf(r"Rent is {\strike 90}95 a week."),
        "a.xlsx": rich_cell("Rent is ", ("90", {"strike": True}), "95 a week."),
        "a.xls": old_rich_cell("Rent is ", ("90", "struck_out on"), "95 a week."),
        "a.md": "Rent is ~~90~~ 95 a week.",
        "tag.md": "Rent is <del>90</del>95 a week.",
        "a.html": "<p>Rent is <s><b>90</b></s>95 a week.",
        "style.html": '<p>Rent is <span style="text-decoration: line-through">90</span>95 a week.',
        "class.html": '<style>.c1,.c4{text-decoration:line-through}</style>Rent is <i class="c4">90</i>95 a week.',
    }
)
def test_struck_out_text_is_left_out_with_a_warning(read, name, content):
    document = read(name, content)
    assert (document.text, document.warnings) == ("Rent is 95 a week.", ("Text that is struck out was left out.",))


@cases(
    {
        "a.docx": word("Rent is ", word_run("not ", "<w:vanish/>"), "due."),
        "a.odt": opendocument(f"<text:p>Rent is {span('hidden', 'not ')}due.</text:p>"),
        "a.rtf": rtf(r"Rent is {\v n\'f6t }{\deleted never }due."),
        "a.html": '<p>Rent is <span style="display:none">not </span>due.',
    }
)
def test_hidden_text_is_left_out(read, name, content):
    assert read(name, content).text == "Rent is due."


UP, DOWN = ('<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>')


@cases(
    {
        "a.docx": word("It is 2", word_run("-", UP), word_run("12", UP), " of CO", word_run("2", DOWN)),
        "a.pptx": slide("It is 2", ("-12", {"baseline": "30000"}, None), " of CO", ("2", {"baseline": "-25000"}, None)),
        "a.odt": opendocument(f"<text:p>It is 2{span('up', '−12')} of CO{span('down', 2)}</text:p>"),
        "a.ods": ods_cell(f"It is 2{span('up', '-12')} of CO{span('down', 2)}"),
        "a.rtf": rtf(r"It is 2\super \u8722?12\nosupersub  of CO{\sub 2}"),
        "a.xlsx": rich_cell(
            "It is 2", ("-12", {"vertAlign": "superscript"}), " of CO", ("2", {"vertAlign": "subscript"})
        ),
        "a.xls": old_rich_cell("It is 2", ("-12", "escapement superscript"), " of CO", ("2", "escapement subscript")),
        "a.md": "It is 2<sup>-12</sup> of CO<sub>2</sub>",
        "a.html": 'It is 2<sup>&minus;<i>12</i></sup> of CO<span style="vertical-align:sub">2</span>',
        "math.html": "It is <math><msup><mn>2</mn><mn>-12</mn></msup></math> of CO<sub>2</sub>",
    }
)
def test_raised_and_lowered_digits_stay_so(read, name, content):
    assert read(name, content).text == "It is 2⁻¹² of CO₂"


def test_other_superscripts(read):
    assert read("a.html", "2<sup>nd</sup> 3<sup>1.5</sup> 40<sup>b</sup> 9<sup>*</sup>").text == "2nd 3^1.5 40ᵇ 9*"


@cases(
    {
        "a.docx": word(
            "Take ",
            '<w:r><w:sym w:font="Symbol" w:char="F0A3"/></w:r>',
            " 20 ",
            word_run("m", '<w:rFonts w:ascii="Symbol"/>'),
            "l",
        ),
        "a.pptx": slide("Take ", ("\uf0a3", {}, "Symbol"), " 20 ", ("m", {}, "Symbol"), "l"),
        "a.odt": opendocument(f"<text:p>Take {span('symbol', '\uf0a3')} 20 {span('symbol', 'm')}l</text:p>"),
        "a.rtf": rtf(r"Take {\f1\'a3} 20 {\f1\u-3987\'6d}l"),
        "field.rtf": rtf(r'Take {\field{\*\fldinst SYMBOL 163 \\f "Symbol" \\s 12}{\fldrslt\f1\fs24}} 20 \f1 m\f0 l'),
        "a.xlsx": rich_cell("Take ", ("£", {"rFont": "Symbol"}), " 20 ", ("m", {"rFont": "Symbol"}), "l"),
        "a.html": 'Take <font face="Symbol">&#163;</font> 20 <span style="font-family:Symbol">m</span>l',
    }
)
def test_the_symbol_font_gives_its_symbols(read, name, content):
    assert read(name, content).text == "Take ≤ 20 µl"


def word_fraction(above, below):
    parts = f"<m:num><m:r><m:t>{above}</m:t></m:r></m:num><m:den><m:r><m:t>{below}</m:t></m:r></m:den>"
    return f"<m:oMath><m:f>{parts}</m:f></m:oMath>"


@cases(
    {
        "a.docx": word("Add 2", word_fraction(3, 4), " cups, or ", word_fraction("n+1", 2), " spoons"),
        "a.html": "Add 2<math><mfrac><mn>3</mn><mn>4</mn></mfrac></math> cups, or <math><semantics><mfrac>"
        "<mrow><mi>n</mi>"
        "<mo>+</mo><mn>1</mn></mrow><mn>2</mn></mfrac><annotation>n+1 over 2</annotation></semantics></math> spoons",
    }
)
def test_a_fraction_keeps_its_bar(read, name, content):
    assert read(name, content).text == "Add 2 3/4 cups, or (n+1)/2 spoons"


def word_field(settings):
    marks = (f'"begin"><w:ffData>{settings}</w:ffData></w:fldChar>', '"end"/>')
    return "".join(f"<w:r><w:fldChar w:fldCharType={mark}</w:r>" for mark in marks)


def rtf_box(state):
    return rf"{{\field{{\*\fldinst FORMCHECKBOX {{\*\formfield{{\fftype1\ffres{state}\ffdefres0}}}}}}{{\fldrslt}}}}"


@cases(
    {
        "a.docx": word(
            word_field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'),
            " paid ",
            word_field('<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>'),
            " ",
            word_field(
                '<w:ddList><w:result w:val="1"/><w:listEntry w:val="lost"/><w:listEntry w:val="owed"/></w:ddList>'
            ),
        ),
        "font.docx": word(
            '<w:r><w:sym w:font="Wingdings" w:char="F0FD"/></w:r>',
            " paid ",
            '<w:r><w:sym w:font="Wingdings" w:char="F0A8"/></w:r>',
            " owed",
        ),
        "a.rtf": rtf(f"{rtf_box(1)} paid {rtf_box(25)} owed"),
        "a.odt": opendocument(
            '<office:forms><form:form><form:checkbox form:id="a" form:label="paid" form:current-state="checked"/>'
            '<form:checkbox form:id="b"/></form:form></office:forms>'
            '<text:p><draw:control draw:control="a"/><draw:control draw:control="b"/>owed</text:p>'
        ),
        "a.html": '<input type="checkbox" checked><input value="paid"><input type=radio><select>'
        "<option>lost<option selected>owed</select>",
        "a.md": "- [x] paid\n- [ ] owed",
    }
)
def test_a_form_gives_what_was_filled_in(read, name, content):
    assert " ".join(texts(read(name, content))) == "☒ paid ☐ owed"


@cases(
    {
        "a.html": '<ol start="7"><li>Moor.<li><p>Pay.</p></ol>',
        "value.html": '<ol><li value="7">Moor.<li>Pay.</ol>',
        "a.md": "7. Moor.\n7. Pay.",
    }
)
def test_a_list_keeps_its_numbers(read, name, content):
    assert texts(read(name, content)) == ["7. Moor.", "8. Pay."]


def test_a_list_of_letters_or_counting_down(read):
    assert texts(read("a.html", "<ol type=a><li>x<li>y</ol><ol reversed><li>x<li>y</ol>")) == [
        "a. x",
        "b. y",
        "2. x",
        "1. y",
    ]


@cases(
    {
        "a.html": '<table><tr><th>Berth<th>Water<th>Power<tr><td>East<td><img src=x alt="No"><td>'
        '<i aria-label="Yes"></i></table>',
        "svg.html": "<table><tr><th>Berth<th>Water<th>Power<tr><td>East<td><svg><title>No</title></svg><td>"
        "<span class=sr-only>Yes</span></table>",
        "a.md": '|Berth|Water|Power|\n|-|-|-|\n|East|![No](x.png)|<img src="y.png" alt="Yes">|',
    }
)
def test_an_icon_in_a_cell_gives_its_word(read, name, content):
    assert read(name, content).text == "Berth: East; Water: No; Power: Yes"


def test_text_is_kept_whatever_its_class_is_called(read):
    kept = {"profit-share": "Crews get a tenth.", "consent": "Owners must agree.", "sidebar": "Tides vary."}
    body = "".join(f'<div class="{name}">{text}</div>' for name, text in kept.items())
    page = f'<header>Invoice 77</header>{body}<div class="share"><a href="/t">Post</a></div><footer>Total: 12</footer>'
    assert texts(read("a.html", page)) == ["Invoice 77", *kept.values(), "Total: 12"]


def test_a_markdown_footnote_of_one_word_is_kept(read):
    assert texts(read("a.md", "Tolls rose.[^1]\n\n[^1]: Unaudited.")) == ["Tolls rose.[1]", "[1] Unaudited."]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.docx", word("Tolls rose.")), ("a.pptx", slide("Tolls rose.")), ("a.xlsx", workbook(["Tolls rose."]))],
    ids=["docx", "pptx", "xlsx"],
)
def test_strict_open_xml(read, name, content):
    for part in (b"wordprocessingml", b"presentationml", b"spreadsheetml", b"drawingml", b"officeDocument"):
        content = edited(content, b"schemas.openxmlformats.org/%s/2006/" % part, b"purl.oclc.org/ooxml/%s/" % part)
    assert read(name, content).text == "Tolls rose."
