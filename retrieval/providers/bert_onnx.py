"""ONNX files for BERT models that publish only safetensors, built once and kept in the user's cache."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any, Literal

import platformdirs

from retrieval.errors import ProviderError
from retrieval.providers.model_files import model_file
from retrieval.records.base import stable_id

# Raise this when bert_graph changes what it builds.
_GRAPH_VERSION = "1"
# An ONNX file is one protocol buffer, which holds 2 GB at most.
_MAX_WEIGHT_BYTES = 2_000_000_000

Kind = Literal["encoder", "classifier"]


def bert_encoder_file(model: str) -> Path:
    """Inputs: input_ids, attention_mask, token_type_ids. Output: last_hidden_state."""
    return _built_file(model, "encoder")


def bert_classifier_file(model: str) -> Path:
    """Inputs: input_ids and token_type_ids of one text. Output: logits."""
    return _built_file(model, "classifier")


def bert_config(model: str) -> dict[str, Any]:
    """The model's config.json, if it describes the architecture that can be built."""
    try:
        config = dict(json.loads(model_file(model, "config.json").read_bytes()))
    except (ValueError, TypeError) as error:
        raise ProviderError(f"config.json of the model {model} is damaged. Download the model again.") from error
    for field, needed in (("model_type", "bert"), ("hidden_act", "gelu"), ("position_embedding_type", "absolute")):
        if config.get(field, needed) != needed:
            raise ProviderError(
                f"The model {model} has {field} {config[field]!r}, and only plain BERT models can be run from "
                "safetensors. Choose another model, such as one of the MiniLM family."
            )
    return config


def _built_file(model: str, kind: Kind) -> Path:
    config = bert_config(model)
    weights = model_file(model, "model.safetensors").resolve()
    stat = weights.stat()
    if stat.st_size > _MAX_WEIGHT_BYTES:
        raise ProviderError(f"The model {model} is over 2 GB, too large to run from safetensors. Choose a smaller one.")
    version = stable_id(_GRAPH_VERSION, json.dumps(config), str(weights), str(stat.st_size), str(stat.st_mtime_ns))
    path = platformdirs.user_cache_path("hoplight") / "models" / f"{kind}-{version}.onnx"
    if not path.is_file():
        _write_whole(path, _build(model, kind, config, weights))
    return path


def _build(model: str, kind: Kind, config: dict[str, Any], weights_file: Path) -> bytes:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    from retrieval.providers.bert_graph import classifier_graph, encoder_graph

    try:
        weights = {
            name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): tensor.astype(
                "float32", copy=False
            )
            for name, tensor in load_file(weights_file).items()
        }
    except (SafetensorError, TypeError) as error:
        raise ProviderError(f"The weights of the model {model} cannot be read ({error}). Download it again.") from error
    try:
        graph = encoder_graph(config, weights) if kind == "encoder" else classifier_graph(config, weights)
    except KeyError as error:
        role = "an embedder" if kind == "encoder" else "a reranker"
        raise ProviderError(f"The model {model} cannot be {role}: it has no {error}. Choose another.") from error
    return bytes(graph.SerializeToString())


def _write_whole(path: Path, content: bytes) -> None:
    """Other processes see the whole file or none of it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder) / path.name
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise ProviderError(
            f"Could not save a model in {path.parent} ({error.strerror}). Free some space or make the folder writable."
        ) from error
