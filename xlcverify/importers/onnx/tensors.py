"""Tensors whose cells are nodes of a graph.

A batch has two rows. The first is the row that is scored, and the second stands for any other:
all its cells are one marker, which spreads to whatever is computed from it.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from xlcverify.importers.graphs.nodes import Graph, Node
from xlcverify.support.errors import InputError

Array = np.ndarray[Any, Any]

OTHER_ROW = Node(0, "input", (), (-1,), "another row")
BATCH_SIZE = Node(0, "input", (), (-1,), "the number of rows")
"""It is 2 in a shape. Anything else that is computed from it depends on the other rows."""


class Tensor(NamedTuple):
    """A cell is a node, or the plain value of a constant. ``type`` is NumPy's for the values."""

    cells: Array
    type: np.dtype[Any]

    @property
    def narrow(self) -> bool:
        return self.type == np.float32

    def holding(self, cells: Any) -> "Tensor":
        return Tensor(np.asarray(cells, object), self.type)


def constant(array: Array) -> Tensor:
    return Tensor(array.astype(object), array.dtype)


def plain(cell: Any) -> Any:
    """A constant cell's value."""
    if not isinstance(cell, Node):
        return cell
    if cell is BATCH_SIZE:
        return 2
    if not cell.is_constant:
        raise InputError("it takes a shape or a place from the row itself; export a plain pipeline")
    return cell.value


def integers(tensor: Tensor) -> Array:
    return np.array([int(plain(cell)) for cell in tensor.cells.flat], int).reshape(
        tensor.cells.shape
    )


@dataclass(frozen=True)
class Step:
    """One node of the ONNX graph. An optional input that is left out is None."""

    graph: Graph
    given: Sequence[Tensor | None]
    attributes: Mapping[str, Any]

    @property
    def inputs(self) -> list[Tensor]:
        return [tensor for tensor in self.given if tensor is not None]

    @property
    def first(self) -> Tensor:
        return self.inputs[0]

    def optional(self, place: int) -> Tensor | None:
        return self.given[place] if place < len(self.given) else None

    def integers(self, name: str, place: int) -> list[int] | None:
        """An attribute in older versions of ONNX, and an input in newer ones."""
        if (tensor := self.optional(place)) is not None:
            return list(integers(tensor).ravel().tolist())
        return list(self.attributes[name]) if name in self.attributes else None

    def node(self, cell: Any) -> Node:
        return cell if isinstance(cell, Node) else self.graph.constant(cell)

    def of_one_row(self, function: Callable[..., Node], cells: Iterable[Any]) -> Node:
        cells = list(cells)
        if any(cell is OTHER_ROW or cell is BATCH_SIZE for cell in cells):
            return OTHER_ROW
        return function(*map(self.node, cells))

    def each(self, function: Callable[..., Node], *arrays: Any) -> Array:
        """The function of the cells in each place, with NumPy's broadcasting."""
        together = np.broadcast(*(np.asarray(array, object) for array in arrays))
        self.graph.require_room(math.prod(together.shape) // 2)
        cells = (self.of_one_row(function, cells) for cells in together)
        return np.fromiter(cells, object, together.size).reshape(together.shape)

    def along(self, function: Callable[..., Node], cells: Array, axis: int) -> Array:
        """The function of each line of cells along the axis, which stays with a length of 1."""
        lines = np.moveaxis(cells, axis, -1)
        results = (self.of_one_row(function, line) for line in lines.reshape(-1, lines.shape[-1]))
        return np.expand_dims(np.fromiter(results, object).reshape(lines.shape[:-1]), axis)

    def total(self, cells: Array, axis: int, *, narrow: bool) -> Array:
        return self.along(lambda *terms: self.graph.apply("+", *terms, narrow=narrow), cells, axis)

    def product(self, left: Any, right: Any, *, narrow: bool) -> Array:
        """Of two matrices."""
        products = self.each(
            lambda one, other: self.graph.apply("*", one, other, narrow=narrow),
            np.asarray(left, object)[:, :, None],
            np.asarray(right, object)[None, :, :],
        )
        return self.total(products, 1, narrow=narrow)[:, 0, :]


class Operator(NamedTuple):
    """``attributes`` are all that it understands."""

    run: Callable[[Step], Tensor | Sequence[Tensor]]
    attributes: str = ""
