"""How well the local extractor reads a book: coverage of known terms, hubs, and worded relations to judge.

python -m benchmarks.extraction BOOK [TERMS] [--seed N] [--sample N]
"""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import click

from retrieval.ingest.chunking import split_into_chunks
from retrieval.ingest.extraction.local import extract
from retrieval.providers.parser import load_parser
from retrieval.readers import read_file
from retrieval.records.documents import Chunk, ParsedDocument
from retrieval.records.extraction import ExtractedRelation
from retrieval.settings import load_settings
from retrieval.text.keys import entity_key

# About as much as the default embedder reads at once; counting words spares loading it.
PASSAGE_WORDS = 190
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def chunked_documents(path: Path) -> Iterator[tuple[ParsedDocument, list[Chunk]]]:
    for document in read_file(path):
        if not isinstance(document, ParsedDocument):
            raise click.ClickException(f"{document.name}: {document.reason}")
        yield document, split_into_chunks(document, lambda text: len(text.split()), PASSAGE_WORDS)


@click.command(help=__doc__)
@click.argument("book", type=FILE)
@click.argument("terms", type=FILE, required=False)
@click.option("--seed", default=0, help="Chooses the sample of worded relations.")
@click.option("--sample", default=100, type=click.IntRange(0), help="Worded relations to print.")
def main(book: Path, terms: Path | None, seed: int, sample: int) -> None:
    documents = list(chunked_documents(book))
    parser = load_parser(load_settings().parser_model)
    started = time.perf_counter()
    extractions = [
        each for found in extract(parser, [(d.metadata, chunks) for d, chunks in documents]) for each in found
    ]
    seconds = time.perf_counter() - started
    names = {mention.key: mention.name for extraction in extractions for mention in extraction.mentions}
    relations = [relation for extraction in extractions for relation in extraction.relations]
    worded = [relation for relation in relations if relation.phrase]

    print(f"{len(extractions):,} passages in {seconds:.1f} s: {len(names):,} entities, {len(relations):,} relations")
    print(f"{len(worded):,} worded:", ", ".join(f"{t} {n}" for t, n in Counter(r.type for r in worded).most_common()))
    if terms:
        print_coverage([line.strip() for line in terms.read_text(encoding="utf-8").splitlines() if line.strip()], names)
    print("\nBest connected:", ", ".join(names[key] for key in best_connected(relations, 100)), end="\n\n")
    for number, relation in enumerate(random.Random(seed).sample(worded, min(sample, len(worded))), 1):
        print(
            f"{number}. {names[relation.source]} | {relation.phrase} | {names[relation.target]} :: {relation.evidence}"
        )


def print_coverage(terms: list[str], names: dict[str, str]) -> None:
    displayed = {name.lower() for name in names.values()}
    missing = [term for term in terms if entity_key(term) not in names]
    by_name = sum(term.lower() in displayed for term in terms)
    print(f"\nOf {len(terms)} terms, {len(terms) - len(missing)} are entities by key, {by_name} by displayed name")
    print("Missing:", ", ".join(missing))


def best_connected(relations: list[ExtractedRelation], count: int) -> list[str]:
    neighbours = defaultdict(set)
    for relation in relations:
        neighbours[relation.source].add(relation.target)
        neighbours[relation.target].add(relation.source)
    return sorted(neighbours, key=lambda key: -len(neighbours[key]))[:count]


if __name__ == "__main__":
    main()
