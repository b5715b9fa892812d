"""The local extractor against public labels: facts (CaRB), causes (SemEval-2010 Task 8) and entities (Re-DocRED).

python -m benchmarks.extraction_labels FOLDER

FOLDER has triples.jsonl, causes.jsonl and entities.jsonl. The rules were tuned on the odd lines of each, so the even
lines are reported apart. An entity matches a label when most of its words are in the label.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import click

from retrieval.ingest.extraction.clauses import CAUSAL_TYPES
from retrieval.ingest.extraction.local import extract
from retrieval.providers.parser import load_parser
from retrieval.records.documents import Chunk, Metadata
from retrieval.records.extraction import ExtractedRelation, Extraction
from retrieval.settings import load_settings
from retrieval.text.keys import entity_key
from retrieval.text.words import terms

type Case = dict[str, Any]
# The name of a figure, and one verdict that counts towards it.
type Verdicts = Iterator[tuple[str, bool]]


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    parser = load_parser(load_settings().parser_model)
    for judge in (triples, causes, entities):
        lines = (folder / f"{judge.__name__}.jsonl").read_text(encoding="utf-8").split("\n")
        cases = [json.loads(line) for line in lines if line]
        documents = [
            (
                Metadata(title=case.get("title", "untitled")),
                [Chunk(content=case["text"], start=0, end=len(case["text"]))],
            )
            for case in cases
        ]
        judged = [list(judge(case, found)) for case, (found,) in zip(cases, extract(parser, documents), strict=True)]
        for half, name in enumerate(("tuned on", "kept out")):
            print(f"{judge.__name__}, {name}: {shares(judged[half::2])}")


def shares(judged: Sequence[list[tuple[str, bool]]]) -> str:
    verdicts = [verdict for case in judged for verdict in case]
    figures = dict.fromkeys(figure for figure, _ in verdicts)
    return ", ".join(f"{figure} {fmean(holds for of, holds in verdicts if of == figure):.2f}" for figure in figures)


def lies_in(key: str, label: str) -> bool:
    words = set(terms(key))
    return 2 * len(words & set(terms(label))) > len(words)


def triples(case: Case, found: Extraction) -> Verdicts:
    names = {mention.key: mention.name for mention in found.mentions}

    def agree(relation: ExtractedRelation, fact: Case) -> bool:
        predicate = " ".join([fact["relation"], *fact["objects"]])
        has_wording = not set(relation.phrase.lower().split()).isdisjoint(predicate.lower().split())
        source, target = names[relation.source], names[relation.target]
        orders = ((source, target), (target, source))
        return has_wording and any(lies_in(one, fact["subject"]) and lies_in(other, predicate) for one, other in orders)

    worded = [relation for relation in found.relations if relation.phrase]
    yield from (("precision", any(agree(relation, fact) for fact in case["tuples"])) for relation in worded)
    yield from (("recall", any(agree(relation, fact) for relation in worded)) for fact in case["tuples"])


def causes(case: Case, found: Extraction) -> Verdicts:
    cause, effect = (set(terms(end)) for end in case["ends"])
    arrows = [(terms(each.source), terms(each.target)) for each in found.relations if each.type in CAUSAL_TYPES]
    forward = any(cause.intersection(source) and effect.intersection(target) for source, target in arrows)
    backward = any(effect.intersection(source) and cause.intersection(target) for source, target in arrows)
    yield from [("found", forward), ("reversed", backward)] if case["causal"] else [("invented", forward or backward)]


def entities(case: Case, found: Extraction) -> Verdicts:
    by_name = {entity_key(name): mention for mention in found.mentions for name in (*mention.aliases, mention.name)}
    matches = [[by_name.get(entity_key(name)) for name in entity["names"]] for entity in case["entities"]]
    for entity, mentions in zip(case["entities"], matches, strict=True):
        if entity["type"] in ("person", "organisation", "place"):
            yield "typed", any(mention and mention.type == entity["type"] for mention in mentions)
            if len(set(map(entity_key, entity["names"]))) > 1:
                yield "merged", None not in mentions and len(set(mentions)) == 1
    keys = [{mention.key for mention in mentions if mention} for mentions in matches]
    pairs = [{relation.source, relation.target} for relation in found.relations if relation.phrase]
    yield from (("related", any(p & keys[one] and p & keys[other] for p in pairs)) for one, other in case["related"])


if __name__ == "__main__":
    main()
