"""A graph given edge by edge, in the real stores.

frost ──→ harvest ←── drought        a hub where two seeds converge
             │
       shipping fee                  a weak bridge: its sentences are about something else
             │
          tariff ⇉ import price      two parallel relations

violin ── bow                        unreachable
"""

import pytest

from retrieval.ingest.pipeline import add_sources
from retrieval.ingest.sources import Source
from retrieval.records.documents import Block, Metadata, ParsedDocument
from retrieval.records.extraction import CO_OCCURRENCE, ExtractedRelation, Extraction, Mention
from retrieval.settings import Settings
from retrieval.text.keys import entity_key
from retrieval.workbench import Workbench

FARMING = [
    ("frost", "damages", "harvest", "A late frost damages the harvest."),
    ("drought", "reduces", "harvest", "A long drought reduces the harvest."),
    ("frost", CO_OCCURRENCE, "blossom", "Frost and blossom often arrive in one week."),
    ("drought", "empties", "reservoir", "A long drought empties the reservoir."),
    ("harvest", CO_OCCURRENCE, "shipping fee", "The clerk filed the ledger on a Tuesday."),
]
TRADE = [
    ("tariff", "includes", "shipping fee", "The office keeps its stamps in a drawer."),
    ("tariff", "raises", "import price", "A tariff raises the import price."),
    ("import price", "determines", "tariff", "The import price determines the tariff that is due."),
    ("violin", CO_OCCURRENCE, "bow", "Luthiers sell each instrument with horsehair."),
]


def book(title, author, statements):
    """One section, passage and relation for each statement."""

    def extract(chunks):
        return [
            Extraction(
                mentions=[Mention(key=entity_key(n), name=n, type="concept", description=text) for n in (one, other)],
                relations=[
                    ExtractedRelation(
                        source=entity_key(one),
                        target=entity_key(other),
                        type=type_,
                        directed=type_ != CO_OCCURRENCE,
                        evidence=text,
                        confidence=1,
                    )
                ],
            )
            for one, type_, other, text in statements
        ]

    blocks = [Block(text=text, headings=(f"Section {n}",)) for n, (*_, text) in enumerate(statements, 1)]
    document = ParsedDocument(metadata=Metadata(title=title, authors=(author,)), blocks=blocks)
    return Source(title, f"{title}.md", document, extract=extract)


@pytest.fixture(scope="package")
def farm_home(tmp_path_factory):
    return tmp_path_factory.mktemp("farm")


@pytest.fixture(scope="package")
def farm(farm_home):
    with Workbench("farm", Settings(home=farm_home)) as library:
        add_sources(library.resources, [book("Farming", "Field Guild", FARMING), book("Trade", "Port Guild", TRADE)])
        yield library
