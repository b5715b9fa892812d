"""Entities with no question asked: one's profile, and the cast of a type."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from retrieval.errors import InputError
from retrieval.index.descriptions import describe_entities, describe_relations
from retrieval.index.names import find_entities
from retrieval.index.scope import Scope
from retrieval.records.extraction import CO_OCCURRENCE
from retrieval.records.graph import Relation
from retrieval.records.overview import Appearance, Cast, DatedFact, EntityFact, EntityProfile, FactGroup
from retrieval.stores.tables import Tables
from retrieval.text.dates import Period, find_dates

_IN_A_NAME = re.compile(r" [A-Z][a-z]+ of $")


def profile_of(tables: Tables, scope: Scope, name_or_id: str) -> EntityProfile:
    known = find_entities(tables, name_or_id, scope.passages)
    if not known and scope.passages is None:
        raise InputError(f"There is no entity with the name or id “{name_or_id}”.")
    entity = next(iter(describe_entities(tables, known, scope).values()), None)
    if entity is None:
        raise InputError("No passage that passes the filters mentions this entity.")
    rows = [row for row in tables.relations.of_entity(entity.id) if row.passage_id in scope]
    relations = describe_relations(tables, sorted(rows, key=lambda row: (-row.confidence, row.id)))
    ends = tables.entities.get({end for row in rows for end in (row.source, row.target)}, scope.passages)
    names = {id_: end.name for id_, end in ends.items()}
    places, documents = tables.passages.placements(), tables.documents.all()
    links = tables.mentions.of_entities([entity.id])
    counts = Counter(places[link.passage_id].document_id for link in links if link.passage_id in scope)
    return EntityProfile(
        entity=entity,
        groups=_grouped(entity.id, relations, names),
        documents=tuple(
            Appearance(document_id=id_, document=documents[id_].label, passages=n) for id_, n in counts.most_common()
        ),
        timeline=_timeline(relations, names),
    )


def _grouped(entity_id: str, relations: Sequence[Relation], names: Mapping[str, str]) -> tuple[FactGroup, ...]:
    """By wording. Last come what it merely "has", and the entities that only share a sentence with it."""
    grouped: dict[tuple[str, bool, bool], dict[str, list[Relation]]] = defaultdict(lambda: defaultdict(list))
    for relation in relations:
        is_source, is_worded = relation.source == entity_id, relation.type != CO_OCCURRENCE
        key = relation.wording, is_source or not is_worded, is_worded
        grouped[key][relation.target if is_source else relation.source].append(relation)
    groups = [
        FactGroup(
            wording=wording,
            outgoing=outgoing,
            worded=worded,
            facts=tuple(
                EntityFact(other_id=id_, other=names[id_], relations=tuple(stating))
                for id_, stating in sorted(by_other.items(), key=lambda item: -len(item[1]))
            ),
        )
        for (wording, outgoing, worded), by_other in grouped.items()
    ]

    def place(group: FactGroup) -> tuple[bool, bool, int, bool]:
        sentences = sum(len(fact.relations) for fact in group.facts)
        return not group.worded, group.wording == "has", -sentences, not group.outgoing

    return tuple(sorted(groups, key=place))


def _timeline(relations: Sequence[Relation], names: Mapping[str, str]) -> tuple[DatedFact, ...]:
    """Each sentence that states a fact of the entity, at its only date, or at the date that the fact leads to."""
    dated: dict[str, tuple[Period, Relation]] = {}
    for relation in relations:
        if relation.type != CO_OCCURRENCE and relation.description not in dated:
            # The year in "the Companies Act of 2006" is part of a name.
            text = relation.description
            dates = [d for d in find_dates(text) if not _IN_A_NAME.search(text, 0, d.start)]
            if len(dates) > 1:
                dates = [d for d in dates if text[d.start : d.end] == names[relation.target]]
            if dates:
                dated[relation.description] = dates[0], relation
    return tuple(
        DatedFact(text=text, citation=relation.citation, when=text[period.start : period.end], date=period.key)
        for text, (period, relation) in sorted(dated.items(), key=lambda item: (item[1][0].first, item[0]))
    )


def cast_of(tables: Tables, scope: Scope, types: Collection[str], limit: int) -> Cast:
    stats = tables.entities.stats()
    if scope.passages is None:
        counts = {id_: own.passages for id_, own in stats.items() if own.type in types}
    else:
        links = tables.mentions.in_passages(scope.passages)
        counts = Counter(link.entity_id for link in links if stats[link.entity_id].type in types)
    ids = sorted(counts, key=lambda id_: (-counts[id_], id_))[:limit]
    among = [row for row in tables.relations.among(ids) if row.passage_id in scope]
    among.sort(key=lambda row: (not row.directed, -row.confidence, row.id))
    return Cast(
        entities=tuple(describe_entities(tables, ids, scope).values()),
        relations=tuple(describe_relations(tables, among)),
        total=len(counts),
    )
