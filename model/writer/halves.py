"""Cuts the graph in two, so that the heads can read the hidden states between its halves, and a
question that needs no more can stop there.

A folder holds the whole graph. It is cut each time that it is loaded, so that a change to the heads
needs no new build, and the folder can be read-only.
"""

from collections.abc import Sequence

from onnx import ModelProto, NodeProto, helper

NORM = "SimplifiedLayerNormalization"  # each layer has two, and the first reads the layer's input


def _with_nodes(whole: ModelProto, nodes: Sequence[NodeProto]) -> ModelProto:
    """A model of these nodes, with only the inputs, outputs and weights that they touch."""
    used = {name for node in nodes for name in (*node.input, *node.output)}
    graph = whole.graph
    inputs, outputs, weights = (
        [value for value in values if value.name in used]
        for values in (graph.input, graph.output, graph.initializer)
    )
    part = helper.make_graph(nodes, graph.name, inputs, outputs, weights)
    return helper.make_model(part, opset_imports=whole.opset_import, ir_version=whole.ir_version)


def halves(whole: ModelProto, element: int) -> tuple[ModelProto, ModelProto]:
    """The early half gives `halfway` [tokens, width], of this type of element, and the late half
    takes it."""
    nodes = list(whole.graph.node)
    layer_inputs = [node.input[0] for node in nodes if node.op_type == NORM][:-1:2]
    hidden = layer_inputs[len(layer_inputs) * 2 // 3]  # earlier states tell the heads less
    cut = [node.output[0] for node in nodes].index(hidden) + 1
    early = _with_nodes(whole, [*nodes[:cut], helper.make_node("Identity", [hidden], ["halfway"])])
    late = _with_nodes(whole, [helper.make_node("Identity", ["halfway"], [hidden]), *nodes[cut:]])
    halfway = helper.make_tensor_value_info("halfway", element, ("tokens", "width_of_states"))
    early.graph.output.append(halfway)
    late.graph.input.append(halfway)
    return early, late
