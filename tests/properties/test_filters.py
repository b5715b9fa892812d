"""Searches on the real stores, against each filter's definition applied passage by passage."""

import random
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.ingest.pipeline import add_sources
from retrieval.ingest.sources import Source
from retrieval.records.documents import Block, DocumentField, Metadata, ParsedDocument
from retrieval.records.extraction import Extraction, Mention
from retrieval.records.filters import Filters, Section
from retrieval.records.search import SearchOptions
from retrieval.settings import Settings
from retrieval.text.keys import entity_key
from retrieval.workbench import Workbench
from tests.properties.seeded import seeded

NAMES = ["Tides", "tides", "O'Brien", 'a" or 1 == 1', "100%_\\", "北京"]
LABELS = ["Law", "LAW", "sea", "seas"]
WORDS = ["Chapter", "PRICE", "price", "prices", "1", "10", "1.1", "11.1", "2.1.1", "1.1.2"]
DAYS = [None, date(2023, 12, 31), date(2024, 1, 1), date(2024, 1, 2)]
PORTS = ["Oslo", "OSLO", "Bergen"]
THINGS = ["anchor", "buoy", "compass"]
EVERYTHING = SearchOptions(strategy="semantic", top_k=1_000)


def mentioned(chunks):
    return [
        Extraction(mentions=[Mention(key=entity_key(n), name=n, type="concept") for n in THINGS if n in chunk.content])
        for chunk in chunks
    ]


def generated(number):
    dice = random.Random(number)
    metadata = Metadata(
        title=dice.choice(NAMES),
        authors=dice.sample(NAMES, dice.randint(0, 2)),
        type=dice.choice(LABELS),
        domain=dice.choice(["", *LABELS]),
        tags=dice.sample(LABELS, dice.randint(0, 2)),
        created=dice.choice(DAYS),
        confidence=dice.choice([0, 0.5, 1]),
        fields=[DocumentField(label="Port", value=dice.choice(PORTS))],
    )
    blocks = [
        Block(
            text=f"Ship {number}-{page} has: {', '.join(dice.sample(THINGS, dice.randint(0, 2)))}.",
            headings=[" ".join(dice.sample(WORDS, 2)) for _ in range(dice.randint(0, 2))],
            page=page,
        )
        for page in range(1, 6)
    ]
    return Source(str(number), f"{number}.md", ParsedDocument(metadata=metadata, blocks=blocks), extract=mentioned)


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    with Workbench("fleet", Settings(home=tmp_path_factory.mktemp("fleet"))) as library:
        add_sources(library.resources, map(generated, range(12)))
        passages = [(d, passage) for d in library.documents() for passage in library.browse.document_passages(d.id)]
        assert len(passages) == 60
        yield library, passages


def has_words(heading, wanted):
    """Whole words in a row. A number also stands for its subsections."""
    words, (*first, last) = heading.lower().split(), wanted.lower().split()
    return any(
        words[at - len(first) : at] == first and f"{word}.".startswith(f"{last}.") for at, word in enumerate(words)
    )


def passes(field, wanted, document, passage):
    def among(*held):
        return any(value.lower() == other.lower() for value in wanted for other in held)

    return {
        "books": lambda: document.title in wanted or document.id in wanted,
        "authors": lambda: any(author in wanted for author in document.authors),
        "chapters": lambda: any(has_words(heading, text) for heading in passage.headings for text in wanted),
        "sections": lambda: Section(document_id=document.id, headings=passage.headings) in wanted,
        "entities": lambda: any(thing in passage.content for thing in wanted),
        "types": lambda: among(document.type),
        "domains": lambda: among(document.domain),
        "tags": lambda: among(*document.tags),
        "fields": lambda: among(*(f"{each.label}={each.value}" for each in document.fields)),
        "created_after": lambda: document.created is not None and document.created >= wanted,
        "created_before": lambda: document.created is not None and document.created <= wanted,
        "min_confidence": lambda: document.confidence >= wanted,
        "exclude_ids": lambda: document.id not in wanted and passage.id not in wanted,
    }[field]()


def chosen_filters(passages):
    def some(values):
        return st.lists(st.sampled_from(values), min_size=1, max_size=3)

    documents = [document.id for document, _ in passages]
    fields = {
        "books": some([*NAMES, *documents[::20]]),
        "authors": some(NAMES),
        "chapters": some([*WORDS, *(heading for _, passage in passages[:10] for heading in passage.headings)]),
        "sections": some([Section(document_id=d.id, headings=passage.headings) for d, passage in passages]),
        "entities": some([*THINGS, "nothing known"]),
        **dict.fromkeys(["types", "domains", "tags"], some(LABELS)),
        **dict.fromkeys(["created_after", "created_before"], st.sampled_from(DAYS[1:])),
        "fields": some([f"Port={port}" for port in (*PORTS, "Os")]),
        "min_confidence": st.sampled_from([0, 0.5, 0.6]),
        "exclude_ids": some([*documents, *(passage.id for _, passage in passages)]),
    }
    # Themes are found and not given, so tests/overview has that filter.
    assert {*fields, "themes"} == Filters.model_fields.keys()
    return some(list(fields)).flatmap(lambda names: st.fixed_dictionaries({name: fields[name] for name in names}))


@seeded(200)
@given(data=st.data())
def test_a_search_finds_exactly_the_passages_that_pass_every_field(fleet, data):
    library, passages = fleet
    fields = data.draw(chosen_filters(passages))
    expected = {p.id for d, p in passages if all(passes(field, wanted, d, p) for field, wanted in fields.items())}
    result = library.search("ship", Filters(**fields), EVERYTHING)
    assert {hit.id for hit in result.hits} == expected
    assert (bool(result.emptied_by), set(result.emptied_by) <= fields.keys()) == (not expected, True)


def test_a_document_is_found_whole_or_not_at_all_at_every_step_of_its_indexing(library, monkeypatch):
    monkeypatch.setattr("retrieval.stores.index_rows._PASSAGES_A_BATCH", 2)
    add_sources(library.resources, [generated(0)])
    counts = []

    def search(stage, done, _):
        if stage == "Indexing":
            counts.append(len(library.search(f"ship {done}", options=EVERYTHING).hits))

    add_sources(library.resources, [generated(1)], search)
    assert (len(counts) > 3, set(counts)) == (True, {5})
    assert len(library.search("ship", options=EVERYTHING).hits) == 10
