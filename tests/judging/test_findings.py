from base64 import b64decode

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from retrieval.judging.findings import item_finding, view_finding
from tests.judging.rivers import passages_of
from ui.judging.report import OUTDATED, html_report, markdown_report

QUESTION = "How does market segmentation relate to brand loyalty?"
NOTE = "# <b>Bold</b> [claim](page.html)\n![picture](x.png) \\<b>\n[1]: other.html\n~~s~~\n12. Twelve"


def test_findings_make_a_cited_report_and_outlive_their_document(own_sample):
    judging, trace, hit = own_sample.judging, own_sample.graph(QUESTION), own_sample.search(QUESTION).hits[0]
    kept, path = judging.findings, trace.paths[0]
    kept.write_note(item_finding(QUESTION, hit, "Judge A"), NOTE, "Judge A", seen="")
    kept.keep(item_finding(QUESTION, path, "Judge A"))
    judging.grades.give(judging.questions.named("Another question"), path, "Judge B", "skipped", wrong_hops=[0])
    kept.keep(view_finding(QUESTION, "knowledge_graph", {"q": QUESTION, "library": "x"}, [path], "Judge A"))
    findings = kept.all()
    assert [finding.kind for finding in findings] == ["passage", "fact", "view"]
    assert findings[2].parameters == {"q": [QUESTION]}
    assert kept.doubts(findings).outdated == set()

    own_sample.remove(hit.document_id)
    doubts = kept.doubts(findings[:1])
    html = BeautifulSoup(html_report("<i>Report</i>", findings, doubts), "lxml")
    github = MarkdownIt().enable("strikethrough")
    markdown = BeautifulSoup(github.render(markdown_report("<i>Report</i>", findings, doubts)), "lxml")
    for page in (html, markdown):
        text = " ".join(page.get_text().split())
        assert [heading.text for heading in page("h1")] == ["<i>Report</i>"]
        assert page.select("b, s, img[src='x.png'], script, a[href$='.html']") == []
        assert f"{' '.join(hit.content.split())} [1]" in text
        assert page.select("ol li")[0].text == hit.citation.text
        assert all(step.edge.description in text for step in path.steps)
        assert (text.count(OUTDATED), " ".join(NOTE.split()) in text) == (1, True)
        flagged = [quote.text for quote in page("blockquote") if "wrong hop by Judge B" in quote.text]
        assert [path.steps[0].edge.description in quote for quote in flagged] == [True, True]
    picture = BeautifulSoup(b64decode(html.img["src"].partition(",")[2]), "xml").get_text(" ")
    assert all(name in picture for name in (*path.nodes, "wrong:"))


def test_a_second_note_never_wipes_the_first(rivers):
    kept, finding = rivers.judging.findings, item_finding("Which sea?", passages_of(rivers, "Po")[0], "Judge A")
    assert kept.write_note(finding, "Check this.", "Judge A", seen="") == "Check this."
    kept.keep(finding)
    assert kept.write_note(finding, "Check this. Done.", "Judge A", seen="Check this.") == "Check this. Done."
    both = "Check this. Done.\n\nJudge B: Too old."
    assert kept.write_note(finding, "Check this. Too old.", "Judge B", seen="Check this.") == both
    assert kept.write_note(finding, "", "Judge C", seen="Check this.") == both
    assert kept.write_note(finding, "", "Judge C", seen=both) == ""
