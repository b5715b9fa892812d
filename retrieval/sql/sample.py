"""The sample database: a made-up shop, and questions to ask of it."""

import json
import tempfile
from pathlib import Path

from retrieval.bundle import BUNDLE
from retrieval.records.base import stable_id
from retrieval.stores.databases.folder import databases_folder, writing_to
from retrieval.stores.databases.sqlite_file import create_from_script

SAMPLE_DATABASE = "sample"


def sample_path(home: Path) -> Path:
    """Built on first use, and again when its script has changed."""
    script = (BUNDLE / "samples" / "database.sql").read_text(encoding="utf-8")
    path = databases_folder(home) / f"sample-{stable_id(script)}.sqlite"
    if not path.exists():
        with writing_to(path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as folder:
                create_from_script(Path(folder) / path.name, script)
                (Path(folder) / path.name).replace(path)
    return path


def sample_database_questions() -> list[str]:
    return list(json.loads((BUNDLE / "samples" / "database-questions.json").read_bytes()))
