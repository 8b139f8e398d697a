"""A small notation for writing ONNX graphs whose weights share one file."""

import hashlib
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATORS = {"MatMulIntegerToFloat", "MultiHeadAttention", "Gelu", "FastGelu"}
# ONNX Runtime maps external tensors into memory, which wants page-aligned offsets.
_PAGE = 4096

Operand = str | int | float | list[int] | NDArray[Any] | np.generic


class WeightFile:
    """Large tensors, each stored once however many graphs use it."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._offsets: dict[bytes, int] = {}

    def tensor(self, name: str, array: NDArray[Any]) -> onnx.TensorProto:
        if array.nbytes < _PAGE:
            return numpy_helper.from_array(array, name)
        content = array.tobytes()
        key = hashlib.sha256(content).digest()
        if key not in self._offsets:
            self._file.write(bytes(-self._file.tell() % _PAGE))
            self._offsets[key] = self._file.tell()
            self._file.write(content)
            self._file.flush()
        tensor = onnx.TensorProto(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=onnx.TensorProto.EXTERNAL,
        )
        tensor.external_data.add(key="location", value=Path(self._file.name).name)
        tensor.external_data.add(key="offset", value=str(self._offsets[key]))
        tensor.external_data.add(key="length", value=str(len(content)))
        return tensor


class Graph:
    """`graph("Add", x, 1.0)` adds a node and returns the name of its result."""

    FLOAT = onnx.TensorProto.FLOAT
    INT64 = onnx.TensorProto.INT64

    def __init__(self, weights: WeightFile) -> None:
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []

    def __call__(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        return self.several(1, operator, *operands, **attributes)[0]

    def several(
        self, count: int, operator: str, *operands: Operand, **attributes: Any
    ) -> list[str]:
        """Add a node that has `count` results."""
        results = [f"{operator}_{len(self._nodes)}_{number}" for number in range(count)]
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else None
        names = [self._name(operand) for operand in operands]
        self._nodes.append(helper.make_node(operator, names, results, domain=domain, **attributes))
        return results

    def input(self, name: str, dtype: type[np.generic], shape: list[str | int]) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, value: str) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_empty_tensor_value_info(name))

    def save(self, path: Path) -> None:
        graph = helper.make_graph(
            self._nodes, "polywire", self._inputs, self._outputs, self._constants
        )
        versions = [helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=9)
        path.write_bytes(model.SerializeToString())

    def _name(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        array = np.asarray(operand)
        if array.dtype == np.float64:
            array = array.astype(np.float32)
        name = f"constant_{len(self._constants)}"
        self._constants.append(self._weights.tensor(name, array))
        return name
