"""Files of a local model, from a folder or from the Hugging Face hub."""

import logging
import time
from pathlib import Path

import platformdirs

from retrieval.errors import ProviderError

log = logging.getLogger(__name__)

# The weights that the fitted decisions and the stored vectors go with. Any other model is taken as it stands.
REVISIONS = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "dslim/bert-base-NER": "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc",
    "google/flan-t5-large": "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    "google/flan-t5-small": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
}
_CONNECT_SECONDS = 3
_OFFLINE_SECONDS = 300
# When the hub was last found to be out of reach.
_unreachable_since: float | None = None


def built_models() -> Path:
    """Where models are kept once they are converted."""
    return platformdirs.user_cache_path("hoplight") / "models"


def model_file(model: str, name: str) -> Path:
    """The file `name` of a model, downloaded on first use."""
    found = optional_model_file(model, name)
    if found is None:
        raise ProviderError(f"The model {model} has no file {name}. Check the model's name or folder in the settings.")
    return found


def held_model_file(model: str, name: str) -> Path | None:
    """The file, if it is on this machine already. Makes no request."""
    return _known(model, name)[1]


def optional_model_file(model: str, name: str) -> Path | None:
    """The file, downloaded if need be, or None when the model has no such file."""
    is_known, held = _known(model, name)
    if is_known:
        return held
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        refuse_if_offline(model, name)
        log.info("Downloading %s of the model %s.", name, model)
        return Path(hf_hub_download(model, name, revision=REVISIONS.get(model)))
    except RemoteEntryNotFoundError:
        return None
    except Exception as error:  # The hub client lets its HTTP library's own errors through.
        raise ProviderError(
            f"Could not download {name} of the model {model} ({type(error).__name__}). Check the model's name and "
            "the connection to huggingface.co, or set the model to a local folder."
        ) from error


def refuse_if_offline(model: str, name: str) -> None:
    """Raises ConnectionError within seconds, and then at once for some minutes. The hub's client would keep trying."""
    global _unreachable_since
    import httpx2
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    if _unreachable_since is not None and time.monotonic() - _unreachable_since < _OFFLINE_SECONDS:
        raise ConnectionError("huggingface.co could not be reached a moment ago")
    try:
        get_hf_file_metadata(hf_hub_url(model, name), timeout=_CONNECT_SECONDS)
    except (HfHubHTTPError, httpx2.ReadTimeout):
        # It is there, if slow or unwilling. The download tells the rest.
        return
    except httpx2.TransportError as error:
        _unreachable_since = time.monotonic()
        log.warning("huggingface.co cannot be reached, so no model is downloaded for %d s.", _OFFLINE_SECONDS)
        raise ConnectionError("huggingface.co cannot be reached") from error


def _known(model: str, name: str) -> tuple[bool, Path | None]:
    """Whether this machine knows if the model has the file, and the file. The hub's cache records absences too."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        return True, folder / name if (folder / name).is_file() else None
    from huggingface_hub.constants import HF_HUB_CACHE

    # Where the hub keeps a pinned file. Its own look-up would import its whole HTTP client.
    pinned = Path(HF_HUB_CACHE, f"models--{model.replace('/', '--')}", "snapshots", REVISIONS.get(model, ""), name)
    if model in REVISIONS and pinned.is_file():
        return True, pinned
    from huggingface_hub import try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(model, name, revision=REVISIONS.get(model))
    except ValueError as error:
        raise ProviderError(f"The model {model} is neither a folder nor a name on huggingface.co.") from error
    return cached is not None, Path(cached) if isinstance(cached, str) else None
