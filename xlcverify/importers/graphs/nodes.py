"""The graph that a reader builds: the columns of a row, and operations on them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from xlcverify.importers.graphs.operations import Table, Value, error_of, result_of
from xlcverify.support.errors import InputError

MAX_NODES = 1_000_000


@dataclass
class Input:
    """A column. ``blank`` is what the file's evaluator is given for an empty cell, if it ``takes_blank``."""

    name: str
    kind: Literal["text", "boolean", "number"]
    narrow: bool = False
    whole: bool = False
    is_continuous: bool = False
    takes_blank: bool = True
    blank: Value = None


@dataclass(eq=False, slots=True)
class Node:
    """``columns`` has up to two of the columns that it depends on. With none, it has a ``value``.

    A ``narrow`` one is computed in float32. ``origin`` is its place in the file, for messages.
    """

    order: int
    operation: str
    operands: tuple["Node", ...]
    columns: tuple[int, ...]
    origin: str
    narrow: bool = False
    table: Table | None = None
    value: Value = None
    error: float = 0.0

    @property
    def is_constant(self) -> bool:
        return not self.columns

    def result(self, operands: Sequence[Any]) -> Any:
        return result_of(self.operation, operands, self.table, narrow=self.narrow)

    def error_at(self, operands: Sequence[Any], errors: Sequence[float], result: Value) -> float:
        return error_of(self.operation, operands, errors, result, narrow=self.narrow)


def in_order(results: Iterable[Node]) -> list[Node]:
    """These nodes and all that they are computed from, each after its operands."""
    found = set(results)
    pending = list(found)
    while pending:
        for operand in pending.pop().operands:
            if operand not in found:
                found.add(operand)
                pending.append(operand)
    return sorted(found, key=lambda node: node.order)


def _columns_of(operands: Sequence[Node]) -> tuple[int, ...]:
    columns = dict.fromkeys(column for operand in operands for column in operand.columns)
    return tuple(columns)[:2]


def _exponent_in_logistic(numerator: Node, denominator: Node) -> Node | None:
    """z, if the quotient is ``1 / (1 + exp(z))``."""
    if numerator.value != 1 or denominator.operation != "+" or len(denominator.operands) != 2:
        return None
    for one, other in (denominator.operands, denominator.operands[::-1]):
        if one.value == 1 and other.operation == "exp":
            return other.operands[0]
    return None


class Graph:
    """``required`` are nodes that add nothing to a score, but without a number for which a row has none."""

    def __init__(self) -> None:
        self.inputs: list[Input] = []
        self.required: list[Node] = []
        self._size = 0
        self._origin = "the model"

    @contextmanager
    def reading(self, origin: str) -> Iterator[None]:
        """Nodes made inside the block come from this place in the file."""
        outer, self._origin = self._origin, origin
        try:
            yield
        finally:
            self._origin = outer

    def require_room(self, nodes: int) -> None:
        if self._size + nodes > MAX_NODES:
            raise InputError(
                f"it takes over the limit of {MAX_NODES:,} operations to score a row; use fewer columns"
            )

    def _node(self, operation: str, operands: tuple[Node, ...], columns: tuple[int, ...]) -> Node:
        self.require_room(1)
        self._size += max(1, len(operands) // 4)
        return Node(self._size, operation, operands, columns, self._origin)

    def input(self, column: Input) -> Node:
        self.inputs.append(column)
        return self._node("input", (), (len(self.inputs) - 1,))

    def constant(self, value: Value) -> Node:
        node = self._node("constant", (), ())
        node.value = float(value) if isinstance(value, int) else value
        return node

    def apply(
        self, operation: str, *given: Node | Value, narrow: bool = False, table: Table | None = None
    ) -> Node:
        operands = tuple(o if isinstance(o, Node) else self.constant(o) for o in given)
        if operation == "/" and (exponent := _exponent_in_logistic(*operands)) is not None:
            return self.apply(
                "logistic", self.apply("*", -1, exponent, narrow=narrow), narrow=narrow
            )
        if operation == "if" and operands[0].value in (0, 1):
            return operands[1] if operands[0].value else operands[2]
        node = self._node(operation, operands, _columns_of(operands))
        node.narrow, node.table = narrow, table
        if node.is_constant:
            values = [operand.value for operand in operands]
            node.value = node.result(values)
            node.error = node.error_at(values, [operand.error for operand in operands], node.value)
            node.operation, node.operands = "constant", ()
        return node

    def lookup(self, key: Node, entries: Mapping[Any, Value], default: Value) -> Node:
        return self.apply("lookup", key, table=Table(entries, default))

    def is_among(self, key: Node, values: Iterable[Any]) -> Node:
        return self.lookup(key, dict.fromkeys(values, 1.0), 0.0)

    def negation(self, truth: Node) -> Node:
        return self.apply("if", truth, 0, 1)

    def filled(self, node: Node, replacement: Node | Value) -> Node:
        """The replacement where the node is missing."""
        return self.apply("if", self.apply("missing", node), replacement, node)

    def maximum(self, one: Node, other: Node) -> Node:
        free, floor = (other, one) if one.is_constant else (one, other)
        if floor.value == -math.inf:
            return free
        return self.apply("if", self.apply("below", free, floor), floor, free)

    def minimum(self, one: Node, other: Node) -> Node:
        free, ceiling = (other, one) if one.is_constant else (one, other)
        if ceiling.value == math.inf:
            return free
        return self.apply("if", self.apply("below", ceiling, free), ceiling, free)

    def product(self, *factors: Node, narrow: bool = False) -> Node:
        product = factors[0] if factors else self.constant(1)
        for factor in factors[1:]:
            product = self.apply("*", product, factor, narrow=narrow)
        return product

    def softmax(self, own: Node, *scores: Node, narrow: bool = False) -> Node:
        """The probability that goes with one of the scores."""
        others = list(scores)
        others.remove(own)
        leads = [self.apply("-", own, other, narrow=narrow) for other in others]
        if len(leads) == 1:
            return self.apply("logistic", leads[0], narrow=narrow)
        ratios = (self.apply("exp", self.apply("*", -1, lead), narrow=narrow) for lead in leads)
        return self.apply("/", 1, self.apply("+", 1, *ratios, narrow=narrow), narrow=narrow)

    def absolute(self, node: Node) -> Node:
        if node.operation == "logistic":
            return node
        return self.apply("if", self.apply("below", node, 0), self.apply("*", -1, node), node)
