"""Set-up's last step: download the local embedding model, so that the first start does not wait for it."""

import sys

from retrieval.errors import HoplightError
from retrieval.providers.local_embedder import canonical_model, load_local_embedder
from retrieval.settings import load_settings

if __name__ == "__main__":
    try:
        settings = load_settings()
        if settings.embedder == "local":
            load_local_embedder(canonical_model(settings.embedding_model))
    except HoplightError as error:
        sys.exit(f"Error: {error}")
