"""Working out an ONNX graph's tensors, of which only those that are asked for are ever looked at."""

from pathlib import Path
from typing import Any

import numpy as np

from xlcverify.importers.graphs.nodes import Graph, Input
from xlcverify.importers.onnx import machine_learning, standard
from xlcverify.importers.onnx.files import array_of, library, numpy_type
from xlcverify.importers.onnx.tensors import OTHER_ROW, Step, Tensor, constant
from xlcverify.model.classifier import require_within_limits
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted

MAX_OPERATORS = 100_000

_DOMAINS = {
    "": standard.OPERATORS,
    "ai.onnx": standard.OPERATORS,
    "ai.onnx.ml": machine_learning.OPERATORS,
}


def shape_of(value: Any) -> list[int]:
    """0 stands for a length that the file leaves open."""
    return [dimension.dim_value for dimension in value.type.tensor_type.shape.dim]


def type_of(value: Any) -> np.dtype[Any]:
    if not value.type.tensor_type.elem_type:
        raise InputError(f"its input {quoted(value.name)} is not a tensor; export it for a table")
    return numpy_type(value.type.tensor_type.elem_type)


def _column(name: str, kind: np.dtype[Any]) -> Input:
    if kind.kind in "Ob":
        return Input(name, "text" if kind.kind == "O" else "boolean", takes_blank=False)
    if kind.kind in "iu":
        return Input(name, "number", whole=True, takes_blank=False)
    return Input(name, "number", narrow=kind == np.float32, blank=np.nan)


def _place(node: Any) -> str:
    return f"the {node.op_type[:60]} node {quoted(node.name or ', '.join(node.output))}"


class Translation:
    """``nodes`` and ``constants`` are the parts of the file that have been understood, in order."""

    def __init__(self, model: Any, folder: Path | None) -> None:
        self.graph = Graph()
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._folder, self._all_nodes = folder, list(model.graph.node)
        if len(self._all_nodes) > MAX_OPERATORS:
            raise InputError(
                f"it has over the limit of {MAX_OPERATORS:,} nodes; give a smaller model"
            )
        self._stored = {tensor.name: tensor for tensor in model.graph.initializer}
        self.inputs = [value for value in model.graph.input if value.name not in self._stored]
        self.tensors: dict[str, Tensor] = {value.name: self._input(value) for value in self.inputs}

    def _input(self, value: Any) -> Tensor:
        kind, shape = type_of(value), shape_of(value)
        if len(shape) not in (1, 2) or shape[0] > 1 or min(shape[1:], default=1) < 1:
            raise InputError(
                f"its input {quoted(value.name)} is not any number of rows with a stated number of "
                "columns; export it with a shape such as [None, 4]"
            )
        width = shape[1] if len(shape) == 2 else 1
        require_within_limits(len(self.graph.inputs) + width)
        names = [f"{value.name}_{place}" for place in range(width)] if width > 1 else [value.name]
        cells = np.full((shape[0] or 2, width), OTHER_ROW, object)
        cells[0] = [self.graph.input(_column(name, kind)) for name in names]
        return Tensor(cells if len(shape) == 2 else cells[:, 0], kind)

    def _attribute(self, attribute: Any) -> Any:
        if attribute.type == attribute.TENSOR:
            return array_of(attribute.t, self._folder)
        value = library().helper.get_attribute_value(attribute)
        if attribute.type == attribute.STRINGS:
            return [text.decode() for text in value]
        return value.decode() if attribute.type == attribute.STRING else value

    def _known(self, name: str) -> Tensor:
        if name not in self.tensors:
            if name not in self._stored:
                raise InputError(
                    f"the tensor {quoted(name)} cannot be worked out; export the model again"
                )
            self.constants.append(self._stored[name])
            self.tensors[name] = constant(array_of(self._stored[name], self._folder))
        return self.tensors[name]

    def _run(self, node: Any) -> None:
        operator = _DOMAINS.get(node.domain, {}).get(node.op_type)
        if operator is None:
            raise InputError(
                f"{_place(node)} is not supported; give a linear or naive Bayes pipeline without that step"
            )
        for attribute in node.attribute:
            if attribute.name not in operator.attributes.split():
                raise InputError(
                    f"{_place(node)} has the attribute {quoted(attribute.name)}, which is not supported; "
                    "export the model without it"
                )
        with located(_place(node)), self.graph.reading(_place(node)):
            try:
                given = [self._known(name) if name else None for name in node.input]
                attributes = {each.name: self._attribute(each) for each in node.attribute}
                results = operator.run(Step(self.graph, given, attributes))
            except InputError:
                raise
            except (LookupError, TypeError, ValueError, ArithmeticError) as error:
                raise InputError(
                    f"its inputs or attributes do not fit ({error}); export it again"
                ) from None
        tensors = [results] if isinstance(results, Tensor) else results
        self.tensors.update(zip(node.output, tensors, strict=False))
        self.nodes.append(node)

    def tensor(self, name: str) -> Tensor:
        """ONNX lists each node after those that it needs."""
        needed, pending = {name}, []
        for node in reversed(self._all_nodes):
            if any(output in needed and output not in self.tensors for output in node.output):
                needed.update(node.input)
                pending.append(node)
        for node in reversed(pending):
            self._run(node)
        return self._known(name)
