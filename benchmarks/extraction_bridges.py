"""How often the passages that answer a multi-hop question are joined by a rare entity.

python -m benchmarks.extraction_bridges BEIR_FOLDER...
"""

import csv
from collections import Counter, defaultdict
from pathlib import Path

import click
import networkx as nx

from benchmarks.extraction import chunked_documents
from retrieval.ingest.extraction.local import extract
from retrieval.providers.parser import load_parser
from retrieval.settings import load_settings

RARE_DOCUMENTS = 10


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folders: tuple[Path, ...]) -> None:
    for folder in folders:
        documents = list(chunked_documents(folder / "corpus.jsonl"))
        extracted = extract(load_parser(load_settings().parser_model), [(d.metadata, c) for d, c in documents])
        keys = {
            document.external_id: {mention.key for each in found for mention in each.mentions}
            for (document, _), found in zip(documents, extracted, strict=True)
        }
        frequency = Counter(key for found in keys.values() for key in found)
        rare = {name: {key for key in found if frequency[key] <= RARE_DOCUMENTS} for name, found in keys.items()}
        answers = [[rare[name] for name in names] for names in gold_documents(folder)]
        print(
            f"{folder.name}: {sum(map(are_joined, answers))} of {len(answers)} questions, {len(frequency):,} entities"
        )


def gold_documents(folder: Path) -> list[list[str]]:
    gold = defaultdict(list)
    with (folder / "qrels" / "test.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if int(row["score"]) > 0:
                gold[row["query-id"]].append(row["corpus-id"])
    return list(gold.values())


def are_joined(documents: list[set[str]]) -> bool:
    graph = nx.Graph((i, j) for i, a in enumerate(documents) for j, b in enumerate(documents) if i == j or a & b)
    return bool(nx.is_connected(graph))


if __name__ == "__main__":
    main()
