"""Gets every local model ready, so that no first use waits for the network.

Set-up passes `--without-reader`: that one is gigabytes, and the app fetches it while it is in use.
"""

import logging
import sys
from collections.abc import Callable

from retrieval.errors import HoplightError
from retrieval.interfaces.process import log_from
from retrieval.providers import parser
from retrieval.providers.cross_encoder import load_cross_encoder
from retrieval.providers.local_embedder import canonical_model, load_local_embedder
from retrieval.providers.name_tagger import load_name_tagger
from retrieval.providers.reader_files import reader_folder
from retrieval.records.base import no_progress
from retrieval.settings import Settings, load_settings


def fetch_models(settings: Settings, *, reader: bool = True) -> list[str]:
    """Gives the failures. One does not stop the others."""
    wanted: list[tuple[Callable[[str], object], str]] = [
        (parser.fetch, settings.parser_model),
        (load_name_tagger, settings.name_model),
        (load_cross_encoder, settings.reranker_model),
    ]
    if settings.embedder == "local":
        wanted.insert(0, (load_local_embedder, canonical_model(settings.embedding_model)))
    if reader:
        wanted.append((lambda model: reader_folder(model, no_progress), settings.reader_model))
    failures = []
    for fetch, model in wanted:
        try:
            fetch(model)
        except HoplightError as error:
            failures.append(str(error))
    return failures


if __name__ == "__main__":
    log_from(logging.INFO)
    try:
        problems = fetch_models(load_settings(), reader="--without-reader" not in sys.argv)
    except HoplightError as error:
        problems = [str(error)]
    sys.exit("\n".join(f"Error: {problem}" for problem in problems) or None)
