"""Files of a local model, from a folder or from the Hugging Face hub."""

from pathlib import Path

from retrieval.errors import ProviderError


def model_file(model: str, name: str) -> Path:
    """The file `name` of a model, downloaded on first use."""
    found = optional_model_file(model, name)
    if found is None:
        raise ProviderError(f"The model {model} has no file {name}. Check the model's name or folder in the settings.")
    return found


def held_model_file(model: str, name: str) -> Path | None:
    """The file, if it is on this machine already. Makes no request."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        return folder / name if (folder / name).is_file() else None
    from huggingface_hub import try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(model, name)
    except ValueError as error:
        raise ProviderError(f"The model {model} is neither a folder nor a name on huggingface.co.") from error
    return Path(cached) if isinstance(cached, str) else None


def optional_model_file(model: str, name: str) -> Path | None:
    """The file, downloaded if need be, or None when the model has no such file."""
    if (held := held_model_file(model, name)) or Path(model).expanduser().is_dir():
        return held
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        return Path(hf_hub_download(model, name))
    except RemoteEntryNotFoundError:
        return None
    except Exception as error:  # The hub client lets its HTTP library's own errors through.
        raise ProviderError(
            f"Could not download {name} of the model {model} ({type(error).__name__}). Check the model's name and "
            "the connection to huggingface.co, or set the model to a local folder."
        ) from error
