"""Score every strategy beside bm25s, through `hoplight add` and `hoplight run`, with no LLM.

python -m benchmarks.retrieval DATA [--home HOME] [--set NAME]... [--system NAME]...
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click
import ir_measures
import numpy as np

from benchmarks.datasets import BOOK, DataSet, data_set_names, load_data_set, read_jsonl
from retrieval.records.documents import Passage
from retrieval.settings import load_settings
from retrieval.workbench import Workbench

BASELINE = "bm25s"
SYSTEMS = {
    "semantic": ["--strategy", "semantic"],
    "keyword": ["--strategy", "keyword"],
    "hybrid": ["--strategy", "hybrid"],
    "hybrid-rrf": ["--strategy", "hybrid", "--fusion", "rrf"],
    "hybrid-mmr": ["--strategy", "hybrid", "--rerank", "mmr"],
    "hybrid-cross-encoder": ["--strategy", "hybrid", "--rerank", "cross-encoder"],
    "graph": ["--strategy", "graph"],
    "multihop": ["--strategy", "multihop"],
    "auto": ["--strategy", "auto"],
}
# Every passage of the right section is relevant to a book question, so recall says little there.
_BOOK_MEASURES = ("Success@5", "Success@10", "RR@10")
_MEASURES = ("R@5", "R@10", "nDCG@10")
_TOP_K = 10
_RESAMPLES = 2_000


class Run(NamedTuple):
    rankings: dict[str, list[str]]
    seconds: list[float]


def hoplight(home: Path, library: str, *arguments: str | Path) -> str:
    command = [Path(sys.executable).with_name("hoplight"), *arguments, "--library", library]
    environment = os.environ | {"HOPLIGHT_HOME": str(home), "HOPLIGHT_LLM": "none"}
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise click.ClickException(done.stderr.strip().splitlines()[-1])
    return done.stdout


def hoplight_run(home: Path, data_set: DataSet, flags: Sequence[str]) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        queries = Path(folder) / "queries.jsonl"
        lines = (json.dumps({"_id": id_, "text": text}) for id_, text in data_set.questions.items())
        queries.write_text("\n".join(lines), encoding="utf-8")
        output = hoplight(home, data_set.name, "run", queries, "--json", "--top-k", str(_TOP_K), *flags)
    rows = [json.loads(line) for line in output.split("\n") if line]
    rankings = {row["query_id"]: [hit["external_id"] or hit["id"] for hit in row["hits"]] for row in rows}
    return Run(rankings, [row["seconds"] for row in rows])


def bm25s_run(data_set: DataSet, book: Sequence[Passage]) -> Run:
    """With its own English stop words and the Snowball stemmer, over whole documents or the book's passages."""
    import bm25s
    import Stemmer

    if data_set.name == BOOK:
        texts = {passage.id: f"{passage.source} {passage.content}" for passage in book}
    else:
        texts = {row["_id"]: f"{row['title']} {row['text']}" for row in read_jsonl(data_set.corpus)}
    settings = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    index, ids, run = bm25s.BM25(), list(texts), Run({}, [])
    index.index(bm25s.tokenize(list(texts.values()), **settings), show_progress=False)
    for question_id, text in data_set.questions.items():
        started = time.perf_counter()
        found, _ = index.retrieve(bm25s.tokenize([text], **settings), k=_TOP_K, show_progress=False)
        run.seconds.append(time.perf_counter() - started)
        run.rankings[question_id] = [ids[number] for number in found[0]]
    return run


def qrels_of(data_set: DataSet, book: Sequence[Passage]) -> dict[str, dict[str, int]]:
    if data_set.name != BOOK:
        return data_set.relevant
    return {id_: {p.id: 1 for p in book if data_set.answered_by(id_, p)} for id_ in data_set.questions}


def figure(measure: str, qrels: dict[str, dict[str, int]], run: Run) -> str:
    """The mean over questions, with its 95% bootstrap interval."""
    scores = {id_: {doc: -float(rank) for rank, doc in enumerate(docs)} for id_, docs in run.rankings.items() if docs}
    found = {
        row.query_id: row.value for row in ir_measures.iter_calc([ir_measures.parse_measure(measure)], qrels, scores)
    }
    values = np.array([found.get(id_, 0.0) for id_ in qrels])
    means = np.random.default_rng(0).choice(values, (_RESAMPLES, len(values))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    return f"{values.mean():.3f} ({low:.2f}–{high:.2f})"


def report(home: Path, data_set: DataSet, systems: Sequence[str]) -> None:
    started = time.perf_counter()
    hoplight(home, data_set.name, "add", data_set.corpus)
    click.echo(f"`hoplight add` of {data_set.name} took {time.perf_counter() - started:.0f} s", err=True)
    with Workbench(data_set.name, load_settings(home=home)) as library:
        passages = library.browse.counts().passages
        book = library.browse.document_passages(library.documents()[0].id) if data_set.name == BOOK else []
    qrels, measures = qrels_of(data_set, book), _BOOK_MEASURES if data_set.name == BOOK else _MEASURES
    click.echo(f"\n### {data_set.name}: {passages:,} passages, {len(data_set.questions):,} questions\n")
    click.echo(f"| System | {' | '.join(measures)} | Median ms |\n{'| --- ' * (len(measures) + 2)}|")
    for system in systems:
        run = bm25s_run(data_set, book) if system == BASELINE else hoplight_run(home, data_set, SYSTEMS[system])
        figures = " | ".join(figure(measure, qrels, run) for measure in measures)
        click.echo(f"| {system} | {figures} | {1000 * statistics.median(run.seconds):.0f} |")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--home", type=click.Path(path_type=Path), help="Keep the libraries here, to use them again.")
@click.option("--set", "sets", multiple=True, help="A folder of DATA/beir, or `book`. [default: all]")
@click.option("--system", "systems", multiple=True, type=click.Choice([BASELINE, *SYSTEMS]), help="[default: all]")
def main(data: Path, home: Path | None, sets: tuple[str, ...], systems: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name in sets or data_set_names(data):
            report(home or Path(scratch), load_data_set(data, name), systems or [BASELINE, *SYSTEMS])


if __name__ == "__main__":
    main()
