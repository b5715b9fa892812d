"""Reading the indexes of other graph RAG systems, with the source of every entity and relation."""

from pathlib import Path

from retrieval.errors import InputError
from retrieval.ingest.importers import graphrag, lightrag
from retrieval.ingest.importers.assembly import assemble
from retrieval.ingest.importers.distribution import distribute
from retrieval.ingest.importers.pair import read_running_pair
from retrieval.records.imports import ImportedIndex

__all__ = ["distribute", "read_index", "read_running_pair"]

# A project keeps its index in `output`, `output/<run>/artifacts` or `rag_storage/<workspace>`.
_PLACES = ("*/", "*/*/", "output/*/artifacts/")


def read_index(path: Path) -> ImportedIndex:
    """The Microsoft GraphRAG output or LightRAG working folder at `path`, or the only one beneath it."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a GraphRAG output folder or a LightRAG working folder.")
    try:
        folder = _index_folder(path if path.is_dir() else path.parent)
        return assemble(graphrag.read(folder) if graphrag.is_index(folder) else lightrag.read(folder))
    except OSError as error:
        raise InputError(
            f"{error.filename or path} cannot be read: {error.strerror}. Check its permissions."
        ) from error


def _index_folder(root: Path) -> Path:
    for folders in ([root], *(root.glob(place) for place in _PLACES)):
        found = sorted(folder for folder in folders if graphrag.is_index(folder) or lightrag.is_index(folder))
        if len(found) > 1:
            raise InputError(f"{root} holds several indexes. Give one of: {', '.join(map(str, found))}.")
        if found:
            return found[0]
    raise InputError(
        f"{root} holds neither GraphRAG's entities.parquet nor LightRAG's {lightrag.GRAPH_FILE}. "
        "Give the folder that does; for ordinary documents, use `hoplight add`."
    )
