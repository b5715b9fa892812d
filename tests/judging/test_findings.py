from base64 import b64decode

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from retrieval.errors import InputError
from retrieval.judging.findings import item_finding, view_finding
from retrieval.records.judging import Quotes
from retrieval.records.search import Chain, ChainLink
from tests.judging.rivers import RIVERS, exported, grades_by_text, passages_of
from ui.judging.report import OUTDATED, html_report, markdown_report

QUESTION = "How does market segmentation relate to brand loyalty?"
NOTE = "# <b>Bold</b> [claim](page.html)\n![picture](x.png) \\<b>\n[1]: other.html\n~~s~~\n12. Twelve"


def test_findings_make_a_cited_report_and_outlive_their_document(own_sample):
    judging, trace, hit = own_sample.judging, own_sample.graph(QUESTION), own_sample.search(QUESTION).hits[0]
    kept, path = judging.findings, trace.paths[0]
    kept.keep(passage := item_finding(QUESTION, hit, "Judge A"))
    kept.write_note(passage.id, NOTE, "Judge A", seen="")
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
    kept.keep(finding)
    assert kept.write_note(finding.id, "Check this.", "Judge A", seen="") == "Check this."
    kept.keep(finding)
    assert kept.write_note(finding.id, "Check this. Done.", "Judge A", seen="Check this.") == "Check this. Done."
    both = "Check this. Done.\n\nJudge B: Too old."
    assert kept.write_note(finding.id, "Check this. Too old.", "Judge B", seen="Check this.") == both
    assert kept.write_note(finding.id, "", "Judge C", seen="Check this.") == both
    assert kept.write_note(finding.id, "", "Judge C", seen=both) == ""


def test_a_note_does_not_bring_back_a_removed_finding(rivers):
    kept, finding = rivers.judging.findings, item_finding("Which sea?", passages_of(rivers, "Po")[0], "Judge A")
    kept.keep(finding)
    kept.remove(finding.id)
    with pytest.raises(InputError, match=r"removed meanwhile.*My words"):
        kept.write_note(finding.id, "My words", "Judge B", seen="")
    assert kept.all() == []


def chain_over_the_north_sea(library):
    rhine, elbe = (passages_of(library, name)[0] for name in ("Rhine", "Elbe"))
    first = ChainLink(sub_question="Where does the Rhine end?", citation=rhine.citation, sentence=rhine.content)
    bridge = {"bridge": "North Sea", "bridge_sentence": "into the North Sea."}
    second = ChainLink(sub_question="What else ends there?", citation=elbe.citation, sentence=elbe.content, **bridge)
    return Chain(links=(first, second), score=1)


def test_a_chain_is_graded_and_kept_with_its_bridge_and_counts_in_no_ranking(rivers):
    judging, chain = rivers.judging, chain_over_the_north_sea(rivers)
    judging.grades.give(judging.questions.named(QUESTION), chain, "Judge A", 3, wrong_hops=[1])
    judging.findings.keep(item_finding(QUESTION, chain, "Judge A"))
    (finding,), (case,) = judging.findings.all(), judging.grades.ledger().cases
    assert (finding.kind, finding.items[0].fact.nodes) == ("chain", ("Rhine", "North Sea", "Elbe"))
    assert (case.grade(), case.place.state) == (3, "current")
    assert grades_by_text(rivers) == grades_by_text(rivers, "facts") == {}
    report = markdown_report("Report", [finding], judging.findings.doubts([finding]))
    assert all(words in report for words in ("Chain, kept by", RIVERS["Elbe"], "wrong hop by Judge A"))
    rivers.remove("Elbe")
    assert judging.findings.doubts([finding]).outdated == {finding.id}


def test_what_quotes_a_document_is_listed_and_deleted_and_the_rest_stays(rivers):
    judging, (elbe,), (po,) = rivers.judging, passages_of(rivers, "Elbe"), passages_of(rivers, "Po")
    question = judging.questions.named("Dresden or Turin")
    for shown in (elbe, po, chain_over_the_north_sea(rivers)):
        judging.grades.give(question, shown, "Judge A", 3)
    judging.findings.keep(item_finding(question.text, elbe, "Judge A"))
    judging.findings.keep(view_finding(question.text, "ask", {"marks": [elbe.content]}, [elbe, po], "Judge A"))
    judging.runs.save("before", *judging.runs.named(["keyword"], "passages"), [question], "passages", 5)
    run = judging.export_run("before").data
    with rivers.resources.catalog.writing() as tables:
        assert tables.quotes.of([elbe.document_id]).words == "2 judgments and 2 findings"
        assert tables.quotes.delete([elbe.document_id]) == Quotes(2, 2)
        assert not tables.quotes.of([elbe.document_id])
        held = tables.items.get(id_ for id_, _ in tables.runs.results("before")[question.id]).values()
    assert sorted(item.text for item in held) == ["", po.content]
    assert judging.export_run("before").data == run
    (view,) = judging.findings.all()
    assert ([item.id for item in view.items], view.parameters) == ([po.id], {})
    assert (b"Hamburg" in exported(rivers, "csv"), grades_by_text(rivers)) == (False, {question.text: {"d9": 3}})
