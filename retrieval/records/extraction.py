"""What an extractor or an importer finds in one passage."""

from pydantic import Field

from retrieval.records.base import Record
from retrieval.records.graph import Referent

CO_OCCURRENCE = "related to"
# The type of a claim that a sentence passes on without asserting it.
REPORTED = "reported"
CONCEPT = "concept"
# The type of a name whose kind the text does not show.
UNTYPED_NAME = "name"
DATE, AMOUNT = VALUE_TYPES = ("date", "amount")


class Mention(Record):
    """One entity in one passage. Mentions with the same `key` are one entity across a library."""

    key: str
    name: str
    type: str
    # From this passage alone, so that it goes when the passage goes.
    description: str = ""
    # The description defines the entity, and does not merely use it.
    defines: bool = False
    # The passage is about the entity: its title, its heading or a defining sentence names it.
    about: bool = False
    count: int = 1
    aliases: tuple[str, ...] = ()
    # Keys of short forms that this passage spells out as the entity, such as an acronym.
    short_keys: tuple[str, ...] = ()


class ExtractedRelation(Record):
    """A link between the keys of two mentions of the same passage, and the sentence that states it."""

    source: str
    target: str
    type: str = CO_OCCURRENCE
    directed: bool = False
    evidence: str
    confidence: float = Field(ge=0, le=1)
    # The sentence's own words, read as "source phrase target".
    phrase: str = ""
    referents: tuple[Referent, ...] = ()


class Extraction(Record):
    mentions: tuple[Mention, ...] = ()
    relations: tuple[ExtractedRelation, ...] = ()
