"""A conclusion and a path in words, on traces made by hand."""

import re

from retrieval.graph.facts import Doubt, make_fact
from retrieval.records.documents import Citation
from retrieval.records.graph import Edge, GraphTrace, Hop, Reading, Referent
from retrieval.text.forms import FIELD
from ui.network import offline_html
from ui.network.argument import argument_html, conclusion_html
from ui.network.conclusion import Conclusion
from ui.network.scene import trace_scene

SOURCE = Citation(passage_id="p", document_id="d", source="", original_document="Lives", author="")


def hop(start, end, sentence, phrase="", *, forward=True, basis="wording", referents=()):
    source, target = (start, end) if forward else (end, start)
    edge = Edge(
        id=f"{start}>{end}",
        source=source,
        target=target,
        type="born in" if phrase else "related to",
        phrase=phrase,
        directed=bool(phrase),
        description=sentence,
        confidence=1,
        citation=SOURCE,
        referents=referents,
        similarity=0.5,
        weight=0.5,
    )
    return Hop(from_id=start, from_name=start, to_id=end, to_name=end, forward=forward, edge=edge, basis=basis)


def path(*steps, doubts=(), **fields):
    return make_fact("local", steps, 0.1, doubts).model_copy(update=fields)


def reading(sentence, words):
    start = sentence.rindex(words)
    return Reading(question="?", answer=words, sentence=sentence, start=start, end=start + len(words), citation=SOURCE)


def conclusion(**fields):
    return Conclusion.of(GraphTrace(question="?", **fields))


def text(html):
    return " ".join(re.sub("</?(?:div|span|b|i)[^>]*>", " ", html).split())


def test_a_hop_is_a_statement_in_its_sentences_words_with_its_ends_its_answer_and_who_is_meant():
    born = "She left Trieste <early>, but was born in Trieste."
    way = path(
        hop("Salt Road", "Ilse", "Ilse directed Salt Road.", "directed", forward=False),
        hop("Ilse", "Trieste", born, "was born in", referents=(Referent(words="She", name="Ilse"),)),
        answers=True,
    )
    found = conclusion(short_answer="Trieste", readings=[reading(born, "Trieste")], paths=[way])
    shown = text(argument_html(way, found, lambda step: "Marked wrong." * (step.to_name == "Ilse")))
    assert shown == (
        "Ilse directed Salt Road <mark>Ilse</mark> directed <mark>Salt Road</mark>. Lives Marked wrong. "
        "Ilse was born in Trieste <mark>She</mark> left <mark>Trieste</mark> &lt;early&gt;, but was born in "
        '<mark class="hl-found">Trieste</mark>. “She” means Ilse . Lives'
    )
    assert text(conclusion_html(found)).startswith("Answer Trieste Stated “She left")
    assert found.answer_ids == {"Trieste"}


def test_a_comparison_opens_both_sides_and_marks_the_one_that_wins():
    sentences = {"Ada": "Ada was born in 1815.", "Bo": "Bo was born in 1902."}
    sides = [path(hop(name, said[-5:-1], said, "was born in"), answers=True) for name, said in sentences.items()]
    readings = [reading(said, said[-5:-1]) for said in sentences.values()]
    found = conclusion(short_answer="Bo", readings=readings, paths=sides)
    assert found.leading == sides
    assert found.answer_ids == {"Bo"}
    assert text(conclusion_html(found)) == "Answer Bo Stated Ada: 1815 · Bo: 1902"


def test_a_weak_link_is_never_announced_as_a_link():
    steps = hop("A", "firm", "A is a firm.", basis="sentence"), hop("firm", "B", "Firms vary.", basis="section")
    weak = path(*steps, doubts=[Doubt("weak", "A common word.")], connects_named=True)
    said = "The documents do not connect “A” and “B”. The links shown are weak."
    assert text(conclusion_html(conclusion(paths=[weak], unlinked=["A", "B"]))) == f"No link {said}"
    assert text(conclusion_html(conclusion(paths=[weak]))) == "No sure answer Only weak links were found."
    assert "firm and B share a section" in text(argument_html(weak, conclusion(), lambda _: ""))
    one_named = path(hop("B", "group", "Each group is a group.", basis="sentence"))
    assert "B and group share a passage" in text(argument_html(one_named, conclusion(), lambda _: ""))
    sound = weak.model_copy(update={"strength": "suggested"})
    assert "A and B may be linked through firm Suggested" in text(conclusion_html(conclusion(paths=[sound])))


def test_a_link_between_forms_is_named_by_what_they_share():
    def field(start, end, *, forward):
        step = hop(start, end, "Label: value", "Label", forward=forward)
        return step.model_copy(update={"edge": step.edge.model_copy(update={"type": FIELD})})

    steps = [field("Otter", "Permit 1", forward=False), field("Permit 1", "Ida", forward=True)]
    across = [field("Ida", "Permit 2", forward=False), field("Permit 2", "Heron", forward=True)]
    for way, said in ((steps + across, "Otter and Heron are linked through Ida"), (steps, "through Permit 1")):
        assert f"{said} Stated" in text(conclusion_html(conclusion(paths=[path(*way, connects_named=True)])))


def test_a_path_against_its_arrow_is_said_as_its_sentence_reads_and_drawn_from_its_start():
    cause = path(hop("churn", "Delay", "Delay causes churn.", "causes", forward=False))
    assert text(conclusion_html(conclusion(paths=[cause]))).startswith("Best path Delay causes churn Stated")
    assert trace_scene(GraphTrace(question="?", paths=(cause,))).spine == ["churn", "Delay"]


def test_a_download_says_how_the_search_was_steered():
    page = offline_html(GraphTrace(question="?"), conditions=["Pinned: <A>", "Left out: B"])
    assert "Pinned: &lt;A&gt; · Left out: B" in page
