"""A small notation for writing ONNX graphs whose weights share one file."""

import hashlib
from collections.abc import Callable
from itertools import count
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
        self._numbers = count()

    def __call__(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        return self.several(1, operator, *operands, **attributes)[0]

    def several(
        self, results: int, operator: str, *operands: Operand, **attributes: Any
    ) -> list[str]:
        """Add a node that has this many results."""
        made = [f"{operator}_{next(self._numbers)}" for _ in range(results)]
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else None
        names = [self._name(operand) for operand in operands]
        self._nodes.append(helper.make_node(operator, names, made, domain=domain, **attributes))
        return made

    def joined(self, steps: str, body: Callable[[str], str]) -> str:
        """The rows that `body` gives for each step's number, end to end."""
        step, going, before = (f"loop_{next(self._numbers)}" for _ in range(3))
        outer, self._nodes = self._nodes, []
        after, still_going = self("SequenceInsert", before, body(step)), self("Identity", going)
        inner, self._nodes = self._nodes, outer

        def scalar(name: str, kind: int) -> onnx.ValueInfoProto:
            return helper.make_tensor_value_info(name, kind, [])

        def parts(name: str) -> onnx.ValueInfoProto:
            return helper.make_tensor_sequence_value_info(name, self.FLOAT, None)

        inputs = [scalar(step, self.INT64), scalar(going, onnx.TensorProto.BOOL), parts(before)]
        outputs = [scalar(still_going, onnx.TensorProto.BOOL), parts(after)]
        loop = helper.make_graph(inner, step, inputs, outputs)
        found = self("Loop", steps, "", self("SequenceEmpty"), body=loop)
        return self("ConcatFromSequence", found, axis=0)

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
