from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from retrieval.judging.findings import item_finding, view_finding
from ui.judging.report import OUTDATED, html_report, markdown_report

QUESTION = "How does market segmentation relate to brand loyalty?"
NOTE = "# <b>Bold</b> [claim](page.html)\n![picture](x.png)"


def test_findings_make_a_cited_report_and_outlive_their_document(own_sample):
    kept, trace, hit = own_sample.judging.findings, own_sample.graph(QUESTION), own_sample.search(QUESTION).hits[0]
    kept.keep(item_finding(QUESTION, hit, "Judge A"))
    kept.keep(item_finding(QUESTION, hit, "Judge A"), NOTE)
    kept.keep(item_finding(QUESTION, trace.paths[0], "Judge A"))
    kept.keep(view_finding(QUESTION, "knowledge_graph", {"q": QUESTION, "library": "x"}, trace.facts, "Judge A"))
    findings = kept.all()
    assert [finding.kind for finding in findings] == ["passage", "fact", "view"]
    assert findings[2].parameters == {"q": [QUESTION]}
    assert not any(map(kept.is_outdated, findings))

    own_sample.remove(hit.document_id)
    assert kept.is_outdated(findings[0])
    html = BeautifulSoup(html_report("<i>Report</i>", kept.all(), {findings[0].id}), "lxml")
    markdown = BeautifulSoup(
        MarkdownIt().render(markdown_report("<i>Report</i>", kept.all(), {findings[0].id})), "lxml"
    )
    for page in (html, markdown):
        text = " ".join(page.get_text().split())
        assert [heading.text for heading in page("h1")] == ["<i>Report</i>"]
        assert page.select("b, img, script, a[href='page.html']") == []
        assert f"{' '.join(hit.content.split())} [1]" in text
        assert page.select("ol li")[0].text == hit.citation.text
        assert all(step.edge.description in text for step in trace.paths[0].steps)
        assert (text.count(OUTDATED), " ".join(NOTE.split()) in text) == (1, True)
    assert {title.text for title in html.select("svg title")} == {name for fact in trace.facts for name in fact.nodes}
