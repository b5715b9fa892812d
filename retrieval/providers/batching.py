"""An 8-bit ONNX model, changed so that a text gets the same numbers in a batch as it does alone.

Such a model sets the range of its activations over its whole input. Here each text has a range of its own.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

# Up to this release of ONNX's operators, a reduction takes its axes as an attribute.
_OPSETS = range(11, 18)
_RUNTIME = "com.microsoft"


def batchable_model(weights: Path) -> bytes | None:
    """None for a model that is not quantised in the usual way."""
    model = onnx.load(str(weights))
    graph, nodes = model.graph, list[onnx.NodeProto]()
    stored = {tensor.name: tensor for tensor in graph.initializer}
    products = [node for node in graph.node if node.op_type == "MatMulInteger"]
    is_usual = all(len(node.input) == 4 and {node.input[1], node.input[3]} <= stored.keys() for node in products)
    if not (products and is_usual and model.opset_import[0].version in _OPSETS):
        return None

    def add(operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        nodes.append(helper.make_node(operator, inputs, [output or f"each_{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    def constant(value: np.generic | np.ndarray[Any, Any]) -> str:
        graph.initializer.append(numpy_helper.from_array(np.asarray(value), f"each_constant_{len(graph.initializer)}"))
        return str(graph.initializer[-1].name)

    zero, most, no_offset = constant(np.float32(0)), constant(np.float32(255)), constant(np.uint8(0))
    flat = constant(np.array([-1]))
    for node in graph.node:
        if node.op_type == "DynamicQuantizeLinear":
            (values,), (quantised, scale, offset) = node.input, node.output
            low = add("Min", add("ReduceMin", values, axes=[1, 2]), zero)
            high = add("Max", add("ReduceMax", values, axes=[1, 2]), zero)
            add("Div", add("Sub", high, low), most, output=scale)
            shift = add("Round", add("Div", add("Neg", low), scale))
            steps, shifts = (add("Reshape", each, flat) for each in (scale, add("Cast", shift, to=TensorProto.UINT8)))
            add("QuantizeLinear", values, steps, shifts, output=quantised, domain=_RUNTIME, axis=0)
            add("Cast", shift, to=TensorProto.INT32, output=offset)
        elif node.op_type == "MatMulInteger":
            # It takes only one offset for all rows, so each text's is taken off afterwards.
            left, right, offset, right_offset = node.input
            matrix, its_offset = (
                numpy_helper.to_array(stored[name]).astype(np.int32) for name in (right, right_offset)
            )
            sums = constant((matrix - its_offset).sum(axis=0, dtype=np.int32))
            product = add("MatMulInteger", left, right, no_offset, right_offset)
            add("Sub", product, add("Mul", offset, sums), output=node.output[0])
        else:
            nodes.append(node)
    changed = helper.make_graph(nodes, graph.name, graph.input, graph.output, graph.initializer)
    opsets = [model.opset_import[0], helper.make_opsetid(_RUNTIME, 1)]
    return bytes(helper.make_model(changed, opset_imports=opsets, ir_version=model.ir_version).SerializeToString())
