from retrieval.records.documents import Chunk
from tests.extraction.helpers import extract


def extracted(*sections):
    chunks = [Chunk(content=text, headings=("Guide", heading), start=0, end=len(text)) for heading, text in sections]
    return extract("Guide", chunks)


PRICING = ("Pricing", "Pricing is the work of setting what a buyer pays.")
KINDS = [
    ("Bundle Pricing", "Shops like it. Bundle pricing is a tactic that sells several items together."),
    ("Prestige Pricing", "Jewellers rely on prestige pricing."),
    ("Economy Pricing", "Discounters rely on economy pricing."),
]


def kinds(extractions):
    return {(r.source, r.target, r.evidence) for e in extractions for r in e.relations if r.type == "kind of"}


def test_a_term_with_a_heading_is_a_kind_of_its_head():
    assert kinds(extracted(PRICING, *KINDS)) == {
        ("bundle pricing", "pricing", "Bundle pricing is a tactic that sells several items together."),
        ("prestige pricing", "pricing", "Jewellers rely on prestige pricing."),
        ("economy pricing", "pricing", "Discounters rely on economy pricing."),
    }


def test_a_head_with_few_kinds_is_taken_for_an_idiom():
    assert kinds(extracted(PRICING, *KINDS[:2])) == set()


def test_both_ends_of_every_relation_are_mentioned_in_its_passage():
    for extraction in extracted(PRICING, *KINDS):
        ends = {end for relation in extraction.relations for end in (relation.source, relation.target)}
        assert ends <= {mention.key for mention in extraction.mentions}
