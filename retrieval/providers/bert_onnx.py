"""ONNX files for BERT models that publish only safetensors, built once and kept in the user's cache."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from retrieval.errors import ProviderError
from retrieval.files import write_whole
from retrieval.providers.model_files import built_models, model_file
from retrieval.records.base import stable_id

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

# Raise this when bert_graph changes what it builds.
_GRAPH_VERSION = "2"
# An ONNX file is one protocol buffer, which holds 2 GB at most.
_MAX_WEIGHT_BYTES = 2_000_000_000

Kind = Literal["encoder", "classifier", "tagger"]
_ROLES = {"encoder": "an embedder", "classifier": "a reranker", "tagger": "a tagger of names"}


def bert_encoder_file(model: str) -> Path:
    """Inputs: input_ids, attention_mask, token_type_ids. Output: last_hidden_state."""
    return _built_file(model, "encoder")


def quantised_session(model: str, kind: Kind) -> "InferenceSession":
    """Inputs: input_ids and token_type_ids of one text. Output: logits. Each run keeps to its caller's thread."""
    import onnxruntime

    options, graph = onnxruntime.SessionOptions(), _built_file(model, kind)
    options.intra_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # The runtime raises direct subclasses of Exception.
        raise ProviderError(f"The model {model} cannot be loaded ({error}). Delete {graph}, and try again.") from error


def bert_config(model: str) -> dict[str, Any]:
    """The model's config.json, if it describes the architecture that can be built."""
    try:
        config = dict(json.loads(model_file(model, "config.json").read_bytes()))
    except (ValueError, TypeError) as error:
        raise ProviderError(f"config.json of the model {model} is damaged. Download the model again.") from error
    known = {"model_type": ("bert", "roberta"), "hidden_act": ("gelu",), "position_embedding_type": ("absolute",)}
    for field, values in known.items():
        if config.get(field, values[0]) not in values:
            raise ProviderError(
                f"The model {model} has {field} {config[field]!r}, and only plain BERT and RoBERTa can be run "
                "from safetensors. Choose another model, such as one of the MiniLM family."
            )
    return config


def _built_file(model: str, kind: Kind) -> Path:
    config = bert_config(model)
    weights = model_file(model, "model.safetensors").resolve()
    stat = weights.stat()
    if stat.st_size > _MAX_WEIGHT_BYTES:
        raise ProviderError(f"The model {model} is over 2 GB, too large to run from safetensors. Choose a smaller one.")
    version = stable_id(_GRAPH_VERSION, json.dumps(config), str(weights), str(stat.st_size), str(stat.st_mtime_ns))
    path = built_models() / f"{kind}-{version}.onnx"
    if not path.is_file():
        graph = _build(model, kind, config, weights)
        try:
            write_whole(path, graph)
        except OSError as error:
            raise ProviderError(
                f"Could not save a model in {path.parent} ({error.strerror}). Free some space or make it writable."
            ) from error
    return path


def _build(model: str, kind: Kind, config: dict[str, Any], weights_file: Path) -> bytes:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    from retrieval.providers.bert_graph import classifier_graph, encoder_graph, tagger_graph

    prefix = f"{config.get('model_type', 'bert')}."
    try:
        weights = {
            name.removeprefix(prefix).replace(".gamma", ".weight").replace(".beta", ".bias"): tensor.astype(
                "float32", copy=False
            )
            for name, tensor in load_file(weights_file).items()
        }
    except (SafetensorError, TypeError) as error:
        raise ProviderError(f"The weights of the model {model} cannot be read ({error}). Download it again.") from error
    try:
        build = {"encoder": encoder_graph, "classifier": classifier_graph, "tagger": tagger_graph}[kind]
        graph = build(config, weights)
    except KeyError as error:
        raise ProviderError(
            f"The model {model} cannot be {_ROLES[kind]}: it has no {error}. Choose another."
        ) from error
    return bytes(graph.SerializeToString())
