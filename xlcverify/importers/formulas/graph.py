"""What the steps compute from one number, operation by operation.

Every branch is a ``select``: a clip, a comparison, a spline's knots, and also the edge of an
operation's domain. So a graph without one is a smooth formula. Equal graphs are one object.

Some leaves are no ordinary numbers. A *level* is a constant whose value has to be read from the
fitted steps, such as a bin's code. An *unknown* has the reason why there is no formula.

A graph of several columns has a *leaf* for each input of the step that joins them, in place of the variable.
"""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    """``is_smooth`` says that it holds no ``select``, and ``varies`` that it holds the variable."""

    operator: str
    operands: tuple["Node", ...]
    detail: Any
    is_smooth: bool
    varies: bool

    @property
    def is_number(self) -> bool:
        return self.operator in ("number", "knot")

    @property
    def is_ordinary(self) -> bool:
        return self.operator not in ("nan", "infinity", "level", "unknown")


class Choice(NamedTuple):
    """A ``select``'s detail. Knots that are ``fitted`` lie within the data that a step was fitted on."""

    knots: tuple[float, ...]
    fitted: bool


class Polynomial(NamedTuple):
    """In powers of the distance from ``centre``, for a spline's span that reaches ``radius`` from it."""

    centre: float
    radius: float
    coefficients: tuple[float, ...]


_nodes: WeakValueDictionary[Hashable, Node] = WeakValueDictionary()


def _node(operator: str, operands: tuple[Node, ...] = (), detail: Hashable = None) -> Node:
    key = operator, operands, detail
    node = _nodes.get(key)
    if node is None:
        is_smooth = operator != "select" and all(part.is_smooth for part in operands)
        varies = operator in ("x", "leaf") or any(part.varies for part in operands)
        node = _nodes[key] = Node(operator, operands, detail, is_smooth, varies)
    return node


def number(value: float) -> Node:
    """A formula writes it as the shortest decimal that gives this float."""
    value = float(value)
    if math.isnan(value):
        return _node("nan")
    return _node("infinity" if math.isinf(value) else "number", detail=value + 0.0)


def knot(value: float) -> Node:
    """A number that a formula writes in full, since a steep slope may start from it."""
    return _node("knot", detail=float(value) + 0.0)


def level(key: Hashable = None) -> Node:
    return _node("level", detail=key)


def leaf(given: Hashable) -> Node:
    return _node("leaf", detail=given)


def is_text(value: Node, text: str) -> Node:
    """1 where a leaf is this text, and otherwise 0."""
    return _node("is", (value,), text)


def unknown(why: str) -> Node:
    return _node("unknown", detail=why)


X = _node("x")
ZERO, ONE = number(0), number(1)
NAN, INFINITY = number(math.nan), number(math.inf)
UNDEFINED = unknown("it has no finite value")

_ON_INFINITY: dict[str, Any] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "log": np.log,
    "exp": np.exp,
    "float32": np.positive,
}


def _with_infinity(operator: str, operands: Sequence[Node], detail: Any) -> Node:
    """A finite partner matters by its sign alone, and in a sum not even by that."""
    values = []
    for part in operands:
        if part.is_number or part.operator == "infinity":
            values.append(part.detail)
        elif operator in ("+", "-"):
            values.append(0.0)
        else:
            return UNDEFINED
    with np.errstate(all="ignore"):
        if operator == "**":
            return number(np.power(values[0], detail))
        if operator in _ON_INFINITY:
            return number(_ON_INFINITY[operator](*values))
    return UNDEFINED


def operation(operator: str, *operands: Node, detail: Hashable = None) -> Node:
    """One of ``+ - * / ** log exp probit polynomial float32``, within its domain, or an ``opaque`` one.

    The detail is a power's exponent, a ``Polynomial``, or why an opaque operation has no formula.
    """
    if not all(part.is_smooth for part in operands):
        return _node(operator, operands, detail)
    if operator != "opaque" and all(part.is_ordinary for part in operands):
        if operator == "-" and operands[0] is operands[1]:  # No interval would show this.
            return ZERO
        return _node(operator, operands, detail)
    for part in operands:
        if part.operator == "unknown":
            return part
    if operator == "opaque":
        return unknown(str(detail)) if any(part.varies for part in operands) else level()
    if NAN in operands:
        return NAN
    if not any(part.operator == "level" for part in operands):
        return _with_infinity(operator, operands, detail)
    if any(part.varies for part in operands):
        return unknown("it computes with both the column's number and its bin or a text")
    return level()


def select(
    subject: Node,
    knots: Sequence[float],
    branches: Sequence[Node],
    *,
    if_nan: Node = NAN,
    fitted: bool = False,
) -> Node:
    """The branch for where the subject lies: below the first knot, on it, between it and the next, and so on."""
    assert len(branches) == 2 * len(knots) + 1
    choice = Choice(tuple(map(float, knots)), fitted)
    return _node("select", (subject, if_nan, *branches), choice)


def matched(subject: Node, values: Sequence[float], *, if_nan: Node = UNDEFINED) -> Node:
    """A level at each of these values, and one for each stretch beside them."""
    knots = sorted({float(value) for value in values if math.isfinite(value)})
    return _matched(subject, tuple(knots), if_nan)


@lru_cache(maxsize=16)  # The columns of a wide table often share their edges.
def _matched(subject: Node, knots: tuple[float, ...], if_nan: Node) -> Node:
    branches = [level(place) for place in range(2 * len(knots) + 1)]
    return select(subject, knots, branches, if_nan=if_nan)


def substituted(graph: Node, replacements: Mapping[Node, Node]) -> Node:
    """With these graphs in place of leaves. One column's own graph says nothing of a sum's order."""
    done = dict(replacements)

    def rebuilt(node: Node) -> Node:
        if node not in done and node.operands:
            operands = tuple(map(rebuilt, node.operands))
            if node.operator == "select":
                done[node] = _node("select", operands, node.detail)
            elif node.operator == "reordered":
                done[node] = operands[0]
            else:
                done[node] = operation(node.operator, *operands, detail=node.detail)
        return done.get(node, node)

    return rebuilt(graph)


def nodes_of(*roots: Node) -> Iterator[Node]:
    """Each node once."""
    pending = list(dict.fromkeys(roots))
    seen = set(pending)
    while pending:
        node = pending.pop()
        yield node
        for part in node.operands:
            if part not in seen:
                seen.add(part)
                pending.append(part)
