"""PMML's built-in functions, as far as they keep a term a function of one column."""

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import NamedTuple

from xlcverify.importers.graphs.nodes import Graph, Node
from xlcverify.importers.graphs.operations import Undefined
from xlcverify.importers.pmml.document import Tag
from xlcverify.importers.pmml.values import TYPES, Typed, converted, require_number


class Call(NamedTuple):
    graph: Graph
    tag: Tag
    arguments: Sequence[Typed]

    @property
    def type(self) -> str:
        return max("integer", *(argument.type for argument in self.arguments), key=TYPES.index)

    @property
    def numbers(self) -> list[Node]:
        return [require_number(argument, self.tag) for argument in self.arguments]

    def present(self, node: Node) -> Node:
        """Most functions fail on a missing value in one evaluator, and go on in another."""
        return self.graph.filled(node, Undefined.INVALID) if len(node.columns) < 2 else node


def _arithmetic(operation: str, call: Call) -> Typed:
    if operation == "/" and call.type == "integer":
        why = "divides two integers, which some evaluators round and others do not"
        raise call.tag.refusal(why, "give the divisor the dataType double")
    node = call.graph.apply(operation, *call.numbers, narrow=call.type == "float")
    return Typed(node, call.type)


def _real(build: Callable[[Graph, Node], Node], call: Call) -> Typed:
    """It is computed in float64, and keeps a float32 argument's type."""
    (number,) = call.numbers
    result = Typed(build(call.graph, call.present(number)), "double")
    return converted(call.graph, result, "float", call.tag) if call.type == "float" else result


def _power(call: Call) -> Typed:
    result = Typed(call.graph.apply("pow", *map(call.present, call.numbers)), "double")
    if call.type == "float":
        return converted(call.graph, result, "float", call.tag)
    exponent = call.arguments[1].node.value
    is_whole = call.type == "integer" and isinstance(exponent, float) and exponent >= 0
    return result._replace(type="integer") if is_whole else result


def _extreme(choose: Callable[[Graph, Node, Node], Node], call: Call) -> Typed:
    """It passes over missing values."""
    graph = call.graph

    def of_two(one: Node, other: Node) -> Node:
        return graph.filled(graph.filled(choose(graph, one, other), one), other)

    return Typed(reduce(of_two, call.numbers), call.type)


def _alike(call: Call) -> list[Node]:
    """The arguments, with each constant in the first one's type if that is text or float32."""
    first, *others = call.arguments
    nodes = [first.node]
    for other in others:
        is_narrowed = first.type == "float" and other.node.is_constant
        if is_narrowed or "string" in (first.type, other.type):
            other = converted(call.graph, other, first.type, call.tag)
        nodes.append(other.node)
    return nodes


def _comparison(operation: str, call: Call, *, swapped: bool = False) -> Typed:
    if operation != "==":
        require_number(call.arguments[0], call.tag)
    operands = [call.present(node) for node in _alike(call)]
    return Typed(call.graph.apply(operation, *operands[:: -1 if swapped else 1]), "boolean")


def _threshold(call: Call) -> Typed:
    """Unlike a comparison, it leaves the constant in float64."""
    number, threshold = map(call.present, call.numbers)
    return Typed(call.graph.apply("<", threshold, number), "integer")


def _is_in(call: Call) -> Typed:
    key, *listed = _alike(call)
    if not all(node.is_constant for node in listed):
        raise call.tag.refusal("looks for a value among others that are not constants")
    is_among = call.graph.is_among(key, [node.value for node in listed])
    return Typed(call.graph.filled(is_among, 0), "boolean")


def _rewritten(operation: str, call: Call) -> Typed:
    text, *counts = call.arguments
    are_counts = all(
        isinstance(count.node.value, float) and 1 <= count.node.value < math.inf for count in counts
    )
    if text.type != "string" or not are_counts:
        raise call.tag.refusal("needs a text, and constants of 1 or more for any place and length")
    operands = (count.node for count in counts)
    return Typed(call.graph.apply(operation, call.present(text.node), *operands), "string")


def _is_missing(call: Call) -> Typed:
    return Typed(call.graph.apply("missing", call.arguments[0].node), "boolean")


def _logical(operation: str, call: Call) -> Typed:
    return Typed(call.graph.apply(operation, *map(call.present, call.numbers)), "boolean")


def _negated(function: Callable[[Call], Typed]) -> Callable[[Call], Typed]:
    return lambda call: Typed(call.graph.negation(function(call).node), "boolean")


def _if(call: Call) -> Typed:
    condition, *branches = call.arguments
    kinds = {
        branch.type for branch in branches if branch.node.value is not None or branch.node.columns
    }
    if "string" in kinds and len(kinds) > 1:
        raise call.tag.refusal("gives text in one branch and a number in the other")
    otherwise = branches[1].node if len(branches) > 1 else None
    node = call.graph.apply("if", require_number(condition, call.tag), branches[0].node, otherwise)
    return Typed(node, max(kinds, key=TYPES.index, default="double"))


class Function(NamedTuple):
    build: Callable[[Call], Typed]
    least: int
    most: float


def _of_one_number(build: Callable[[Graph, Node], Node]) -> Function:
    return Function(partial(_real, build), 1, 1)


_EQUAL = partial(_comparison, "==")

FUNCTIONS = {
    **{name: Function(partial(_arithmetic, name), 2, 2) for name in "+-*/"},
    "pow": Function(_power, 2, 2),
    "ln": _of_one_number(lambda graph, x: graph.apply("log", x)),
    "ln1p": _of_one_number(lambda graph, x: graph.apply("log", graph.apply("+", x, 1))),
    "log10": _of_one_number(lambda graph, x: graph.apply("/", graph.apply("log", x), math.log(10))),
    "exp": _of_one_number(lambda graph, x: graph.apply("exp", x)),
    "expm1": _of_one_number(lambda graph, x: graph.apply("-", graph.apply("exp", x), 1)),
    "sqrt": _of_one_number(lambda graph, x: graph.apply("sqrt", x)),
    "abs": _of_one_number(Graph.absolute),
    "min": Function(partial(_extreme, Graph.minimum), 1, math.inf),
    "max": Function(partial(_extreme, Graph.maximum), 1, math.inf),
    "equal": Function(_EQUAL, 2, 2),
    "notEqual": Function(_negated(_EQUAL), 2, 2),
    "lessThan": Function(partial(_comparison, "<"), 2, 2),
    "lessOrEqual": Function(partial(_comparison, "<="), 2, 2),
    "greaterThan": Function(partial(_comparison, "<", swapped=True), 2, 2),
    "greaterOrEqual": Function(partial(_comparison, "<=", swapped=True), 2, 2),
    "threshold": Function(_threshold, 2, 2),
    "uppercase": Function(partial(_rewritten, "uppercase"), 1, 1),
    "lowercase": Function(partial(_rewritten, "lowercase"), 1, 1),
    "trimBlanks": Function(partial(_rewritten, "trimBlanks"), 1, 1),
    "substring": Function(partial(_rewritten, "substring"), 3, 3),
    "isIn": Function(_is_in, 2, math.inf),
    "isNotIn": Function(_negated(_is_in), 2, math.inf),
    "isMissing": Function(_is_missing, 1, 1),
    "isNotMissing": Function(_negated(_is_missing), 1, 1),
    "and": Function(partial(_logical, "and"), 2, math.inf),
    "or": Function(partial(_logical, "or"), 2, math.inf),
    "not": Function(_negated(partial(_logical, "and")), 1, 1),
    "if": Function(_if, 2, 3),
}
