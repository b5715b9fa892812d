import json

import pytest

from retrieval.settings import Settings
from retrieval.workbench import Workbench
from tests.judging.rivers import RIVERS, question_about
from tests.support import copy_home


@pytest.fixture(scope="session")
def beir_folder(tmp_path_factory):
    """Each river's question is answered by its own document, and touched on by the next one."""
    folder = tmp_path_factory.mktemp("beir") / "rivers"
    (folder / "qrels").mkdir(parents=True)
    corpus = [{"_id": f"d{n}", "title": name, "text": text} for n, (name, text) in enumerate(RIVERS.items())]
    queries = [{"_id": f"q{n}", "text": question_about(name)} for n, name in enumerate(RIVERS)]
    for name, rows in (("corpus", corpus), ("queries", queries)):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    count = len(RIVERS)
    qrels = "".join(f"q{n}\td{n}\t2\nq{n}\td{(n + 1) % count}\t1\nq{n}\td{(n + 5) % count}\t0\n" for n in range(count))
    (folder / "qrels" / "test.tsv").write_text(f"query-id\tcorpus-id\tscore\n{qrels}")
    return folder


@pytest.fixture(scope="session")
def rivers_home(beir_folder, tmp_path_factory):
    home = tmp_path_factory.mktemp("rivers-home")
    with Workbench("default", Settings(home=home)) as library:
        library.add(beir_folder / "corpus.jsonl")
    return home


@pytest.fixture
def rivers(rivers_home, tmp_path):
    """A library of twelve documents with outside ids, and no judgments."""
    with Workbench("default", Settings(home=copy_home(rivers_home, tmp_path))) as library:
        yield library
