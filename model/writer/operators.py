"""Writes an ONNX graph node by node, with its matrix products in 16-bit floats or in int8."""

from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from model.arrays import Array
from model.writer.weights import HADAMARD_BLOCK, hadamard, mix_blocks

MICROSOFT = "com.microsoft"  # the domain of ONNX Runtime's own operators
OPSETS = [helper.make_opsetid("", 21), helper.make_opsetid(MICROSOFT, 1)]
IR_VERSION = 10
ALIGNMENT = 1 << 16  # of weights in their file, so that every platform can map them
INT8_MAX, ZERO_POINT = 127, 128  # the fastest kernels take unsigned inputs and signed weights
# Normalised and rotated, a token's activations are close to a standard normal distribution.
NORMAL_RANGE = 4.0


class FloatGraph:
    """Methods take and return the names of values. Weights go straight to their own file."""

    dtype: type[np.floating[Any]] = np.float16  # of the activations

    def __init__(self, weights: BinaryIO, weights_name: str) -> None:
        self.file, self.file_name = weights, weights_name
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: list[TensorProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []
        self.outputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, element: int, *shape: int | str) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def output(self, name: str, element: int) -> str:
        self.outputs.append(helper.make_tensor_value_info(name, element, None))
        return name

    def op(self, kind: str, *inputs: str, outputs: tuple[str, ...] = (), **attributes: Any) -> str:
        """Add a node and return its first output, named here unless `outputs` names it."""
        name = f"{kind}{len(self.nodes)}"
        outputs = outputs or (name,)
        self.nodes.append(helper.make_node(kind, inputs, outputs, name, **attributes))
        return outputs[0]

    def cast(self, x: str, dtype: type[np.generic]) -> str:
        return self.op("Cast", x, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def constant(self, value: Any, dtype: type[np.generic] = np.int64) -> str:
        name = f"constant{len(self.tensors)}"
        self.tensors.append(numpy_helper.from_array(np.array(value, dtype), name))
        return name

    def weight(self, array: Array) -> str:
        self.file.write(bytes(-self.file.tell() % ALIGNMENT))
        tensor = TensorProto(
            name=f"weight{len(self.tensors)}",
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        place = {"location": self.file_name, "offset": self.file.tell(), "length": array.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self.file.write(np.ascontiguousarray(array).data)
        self.tensors.append(tensor)
        return tensor.name

    def model(self) -> onnx.ModelProto:
        graph = helper.make_graph(self.nodes, "writer", self.inputs, self.outputs, self.tensors)
        return helper.make_model(graph, opset_imports=OPSETS, ir_version=IR_VERSION)

    def project(self, x: str, matrix: Array) -> str:
        """x times a matrix of [outputs, inputs]."""
        return self.op("MatMul", x, self.weight(matrix.astype(self.dtype).T))

    def project_normalised(self, x: str, *matrices: Array) -> list[str]:
        """`project` by each matrix, for an x whose rows have a root mean square of 1."""
        return [self.project(x, matrix) for matrix in matrices]

    def project_spiky(self, x: str, matrix: Array) -> str:
        """`project`, for an x with outliers that no rotation of the weights can reach."""
        return self.project(x, matrix)


class Int8Graph(FloatGraph):
    """No scale is taken over more than one token, so a result never depends on its batch."""

    dtype = np.float32

    def _product(self, x: str, scale: str, zero: str, matrix: Array) -> str:
        scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / INT8_MAX
        rounded = np.rint(matrix / scales[:, None]).astype(np.int8)
        inputs = x, self.weight(rounded.T), scale, self.weight(scales), zero
        return self.op("MatMulIntegerToFloat", *inputs, domain=MICROSOFT)

    def project(self, x: str, matrix: Array) -> str:
        columns, one = self.constant([1]), self.constant(1, np.float32)
        highest, lowest = self.op("ReduceMax", x, columns), self.op("ReduceMin", x, columns)
        peaks = self.op("Max", highest, self.op("Neg", lowest), self.constant(1e-12, np.float32))
        steps = self.op("Div", peaks, self.constant(INT8_MAX, np.float32))
        flat_steps, zero = self.op("Squeeze", steps, columns), self.constant(ZERO_POINT, np.uint8)
        zeros = self.op("Expand", zero, self.op("Shape", flat_steps))
        rounded = self.op("QuantizeLinear", x, flat_steps, zeros, axis=0)
        return self.op("Mul", self._product(rounded, one, zero, matrix), steps)

    def project_normalised(self, x: str, *matrices: Array) -> list[str]:
        step = self.constant(NORMAL_RANGE / INT8_MAX, np.float32)
        zero = self.constant(ZERO_POINT, np.uint8)
        rounded = self.op("QuantizeLinear", x, step, zero)
        return [self._product(rounded, step, zero, matrix) for matrix in matrices]

    def project_spiky(self, x: str, matrix: Array) -> str:
        blocks = self.op("Reshape", x, self.constant([-1, HADAMARD_BLOCK]))
        mixed = self.op("MatMul", blocks, self.constant(hadamard(HADAMARD_BLOCK), np.float32))
        x = self.op("Reshape", mixed, self.constant([-1, matrix.shape[1]]))
        return self.project(x, mix_blocks(matrix))
