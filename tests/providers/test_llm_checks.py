import pytest

from retrieval.ingest.extraction.llm_checks import ClaimedEntity, ClaimedRelation, Claims, check_claims
from retrieval.records.extraction import ExtractedRelation, Extraction, Mention

DEFINITION = "Customer relationship management (CRM) is the practice of tracking buyers."
PURCHASE = "In 2019, Acme bought Globex’s “smart” warehouses."
PRONOUN = "It also uses CRM."
PASSAGE = f"{DEFINITION} {PURCHASE} {PRONOUN}"


def entity(name, type="concept", aliases=(), evidence="", defined=False):
    return ClaimedEntity(name=name, type=type, aliases=list(aliases), evidence=evidence, defined=defined)


def relation(source, target, evidence, type="bought", confidence=1):
    return ClaimedRelation(source=source, target=target, type=type, evidence=evidence, confidence=confidence)


def check(entities=(), relations=(), content=PASSAGE, local=()):
    return check_claims(Claims(entities=list(entities), relations=list(relations)), content, Extraction(mentions=local))


def test_an_entity_keeps_only_the_aliases_and_words_of_its_passage():
    claim = entity("Customer relationship management", "Concept", ["CRM", "client care"], DEFINITION.lower(), True)
    assert check([claim]).extraction.mentions == (
        Mention(
            key="customer relationship management",
            name="Customer relationship management",
            type="concept",
            description=DEFINITION,
            defines=True,
            about=True,
            aliases=("CRM",),
            short_keys=("crm",),
        ),
    )


def test_an_invented_definition_gives_way_to_a_real_sentence():
    claim = entity("Acme", "ORGANIZATION", evidence="Acme is a maker of anvils.", defined=True)
    [mention] = check([claim]).extraction.mentions
    assert (mention.type, mention.description, mention.defines) == ("organisation", PURCHASE, False)


@pytest.mark.parametrize("name", ["Initech", "Glob", "It", "", "?"])
def test_a_name_that_is_absent_or_empty_is_dropped(name):
    checked = check([entity("Acme"), entity(name)])
    assert [mention.name for mention in checked.extraction.mentions] == ["Acme"]
    assert checked.dropped_entities == 1


@pytest.mark.parametrize("quote", [PURCHASE, 'acme bought Globex\'s "smart" warehouses', PASSAGE])
def test_evidence_becomes_the_verbatim_sentence(quote):
    found = check(relations=[relation("Acme", "warehouse", quote, "Bought_From", confidence=7)]).extraction
    assert found.relations == (
        ExtractedRelation(
            source="acme",
            target="warehouse",
            type="bought from",
            phrase="bought from",
            directed=True,
            evidence=PURCHASE,
            confidence=1,
        ),
    )
    assert {mention.key for mention in found.mentions} == {"acme", "warehouse"}


@pytest.mark.parametrize(
    "claim",
    [
        relation("Acme", "Initech", PURCHASE),
        relation("Acme", "Globex", PURCHASE.replace("bought", "sold")),
        relation("Acme", "Globex", DEFINITION),
        relation("Acme", "Globex", ""),
        relation("Acme", "ACME", PURCHASE),
    ],
)
def test_a_relation_that_the_passage_does_not_back_is_dropped(claim):
    checked = check([entity("Acme"), entity("Globex")], [claim])
    assert (checked.extraction.relations, checked.dropped_relations) == ((), 1)


def test_an_end_may_be_an_alias_and_a_pronoun_costs_confidence():
    entities = [entity("Acme"), entity("customer relationship management", aliases=["CRM"])]
    [found] = check(entities, [relation("Acme", "CRM", PRONOUN, "uses")]).extraction.relations
    assert (found.target, found.confidence) == ("customer relationship management", 0.7)


def test_what_the_passage_is_about_is_kept_from_the_local_extractor():
    title = Mention(key="acme company", name="Acme (company)", type="work", about=True, aliases=("Acme",))
    heading = Mention(key="logistics", name="Logistics", type="concept", about=True)
    plain = Mention(key="buyer", name="buyers", type="concept")
    mentions = check([entity("Acme", "organisation")], local=(title, heading, plain)).extraction.mentions
    assert [(mention.key, mention.type, mention.about) for mention in mentions] == [
        ("acme company", "organisation", True),
        ("logistics", "concept", True),
    ]


def test_names_are_found_inside_chinese_sentences():
    claim = relation("华为", "深圳", "华为的总部位于深圳市", "总部位于")
    [found] = check(relations=[claim], content="这是一家公司。华为的总部位于深圳市。").extraction.relations
    assert (found.source, found.target, found.evidence) == ("华为", "深圳", "华为的总部位于深圳市。")


def test_a_full_name_counts_where_the_document_ties_it_to_an_acronym():
    claim = entity("customer relationship management", aliases=["CRM"])
    known = Mention(key=claim.name, name=claim.name, type="concept", aliases=("CRM",))
    assert check([claim], content=PRONOUN).dropped_entities == 1
    assert check([claim], content=PRONOUN, local=(known,)).extraction.mentions[0].description == PRONOUN
