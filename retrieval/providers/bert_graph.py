"""BERT and RoBERTa as ONNX graphs, written from their weights, so that running one needs no torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, ValueInfoProto, helper, numpy_helper

Weights = Mapping[str, NDArray[Any]]

_RUNTIME = "com.microsoft"
# Seven bits: with eight, the sums overflow on processors that lack VNNI.
_LARGEST_WEIGHT = 63
_FUSED = frozenset({"MultiHeadAttention", "SkipLayerNormalization", "DynamicQuantizeMatMul"})


def encoder_graph(config: Mapping[str, Any], weights: Weights) -> ModelProto:
    """From a padded batch of input_ids, attention_mask and token_type_ids to last_hidden_state."""
    bert = _Bert(config, weights, quantised=False)
    mask = bert.add("Cast", "attention_mask", to=TensorProto.INT32)
    hidden = bert.embeddings()
    for layer in range(config["num_hidden_layers"]):
        hidden = bert.layer(layer, hidden, hidden, mask)
    inputs = [_ids(name, "batch") for name in ("input_ids", "attention_mask", "token_type_ids")]
    return bert.model(inputs, hidden, "last_hidden_state", ["batch", "tokens", config["hidden_size"]])


def classifier_graph(config: Mapping[str, Any], weights: Weights) -> ModelProto:
    """From the input_ids and token_type_ids of one unpadded text to logits, mostly in 8 bits.

    It takes no batch, because 8-bit ranges are set by the whole input: a text's score would depend on its neighbours.
    """
    bert = _Bert(config, weights, quantised=True)
    last = config["num_hidden_layers"] - 1
    hidden = bert.embeddings()
    for layer in range(last):
        hidden = bert.layer(layer, hidden, hidden)
    # The classifier reads the first token alone, so the last layer computes no other.
    first_token = bert.add("Gather", hidden, bert.constant(np.array([0], dtype=np.int64)), axis=1)
    pooled = bert.add("Tanh", bert.exact_linear(bert.layer(last, first_token, hidden), "pooler.dense"))
    inputs = [_ids(name, 1) for name in ("input_ids", "token_type_ids")]
    return bert.model(inputs, bert.exact_linear(pooled, "classifier"), "logits", [1, 1, "labels"])


def tagger_graph(config: Mapping[str, Any], weights: Weights) -> ModelProto:
    """From the input_ids and token_type_ids of one unpadded text to each token's logits."""
    bert = _Bert(config, weights, quantised=True, wholly=True)
    hidden = bert.embeddings()
    for layer in range(config["num_hidden_layers"]):
        hidden = bert.layer(layer, hidden, hidden)
    inputs = [_ids(name, 1) for name in ("input_ids", "token_type_ids")]
    return bert.model(inputs, bert.exact_linear(hidden, "classifier"), "logits", [1, "tokens", "labels"])


def _ids(name: str, batch: str | int) -> ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.INT64, [batch, "tokens"])


class _Bert:
    """Collects nodes. Each method returns the name of the tensor that it makes."""

    def __init__(self, config: Mapping[str, Any], weights: Weights, *, quantised: bool, wholly: bool = False) -> None:
        self._weights = weights
        self._heads = config["num_attention_heads"]
        # RoBERTa counts positions from just after its padding token's id.
        self._first_position = config.get("pad_token_id", 1) + 1 if config.get("model_type") == "roberta" else 0
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        self._linear = self._quantised_linear if quantised else self.exact_linear
        # A few tokens have huge values in a layer's last step, which only a wide model can keep in 8 bits.
        self._narrow = self._linear if wholly else self.exact_linear
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME, 1)]
        # The onnx package's newest format is often ahead of what ONNX Runtime reads.
        self._model = helper.make_model(helper.make_graph([], "bert", [], []), opset_imports=opsets, ir_version=9)
        # Filled in place, since each of those helpers copies every weight that it is given.
        self._graph = self._model.graph

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}_{len(self._graph.node)}"
        domain = _RUNTIME if operator in _FUSED else ""
        self._graph.node.append(helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def embeddings(self) -> str:
        length = self.add("Shape", "input_ids", start=1, end=2)
        zero = self.constant(np.array([0], dtype=np.int64))
        table = self.constant(self._weights["embeddings.position_embeddings.weight"][self._first_position :])
        positions = self.add("Slice", table, zero, length)
        words = self.add("Gather", self._weight("embeddings.word_embeddings.weight"), "input_ids")
        segments = self.add("Gather", self._weight("embeddings.token_type_embeddings.weight"), "token_type_ids")
        return self._sum_and_normalise(self.add("Add", words, positions), segments, "embeddings.LayerNorm")

    def layer(self, number: int, asking: str, hidden: str, mask: str | None = None) -> str:
        """The next state of the tokens in `asking`, which attend to all of `hidden`."""
        name = f"encoder.layer.{number}"
        query = self._linear(asking, f"{name}.attention.self.query")
        key = self._linear(hidden, f"{name}.attention.self.key")
        value = self._linear(hidden, f"{name}.attention.self.value")
        context = self.add(
            "MultiHeadAttention", query, key, value, *(("", mask) if mask else ()), num_heads=self._heads
        )
        attended = self._linear(context, f"{name}.attention.output.dense")
        attended = self._sum_and_normalise(attended, asking, f"{name}.attention.output.LayerNorm")
        widened = self.add("Gelu", self._linear(attended, f"{name}.intermediate.dense"))
        narrowed = self._narrow(widened, f"{name}.output.dense")
        return self._sum_and_normalise(narrowed, attended, f"{name}.output.LayerNorm")

    def exact_linear(self, tensor: str, name: str) -> str:
        product = self.add("MatMul", tensor, self.constant(self._weights[f"{name}.weight"].T))
        return self.add("Add", product, self._weight(f"{name}.bias"))

    def model(self, inputs: list[ValueInfoProto], result: str, name: str, shape: list[str | int]) -> ModelProto:
        self._graph.node.append(helper.make_node("Identity", [result], [name]))
        self._graph.input.extend(inputs)
        self._graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return self._model

    def _quantised_linear(self, tensor: str, name: str) -> str:
        matrix = self._weights[f"{name}.weight"].T
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / _LARGEST_WEIGHT
        rounded = self.constant(np.round(matrix / scales).astype(np.int8))
        return self.add(
            "DynamicQuantizeMatMul", tensor, rounded, self.constant(scales), "", self._weight(f"{name}.bias")
        )

    def _sum_and_normalise(self, tensor: str, skip: str, name: str) -> str:
        scale, shift = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
        return self.add("SkipLayerNormalization", tensor, skip, scale, shift, epsilon=self._epsilon)

    def _weight(self, name: str) -> str:
        return self.constant(self._weights[name])
