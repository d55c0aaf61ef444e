"""A Scorecard: for each characteristic, the points of the first attribute whose predicate is true.

A predicate on a missing value is neither true nor false, and its node is then missing too.
"""

from functools import reduce

from xlcverify.importers.graphs.nodes import Graph, Node
from xlcverify.importers.graphs.operations import Undefined
from xlcverify.importers.pmml.document import Tag
from xlcverify.importers.pmml.expressions import EXPRESSIONS, typed_expression_in
from xlcverify.importers.pmml.fields import Scope
from xlcverify.importers.pmml.values import items_of, require_number, value_of

ATTRIBUTES = "initialScore useReasonCodes reasonCodeAlgorithm baselineScore baselineMethod"

_PREDICATES = ("True", "False", "SimplePredicate", "SimpleSetPredicate", "CompoundPredicate")
_BELOW = {"lessThan": "<", "lessOrEqual": "<="}
_ABOVE = {"greaterThan": "<", "greaterOrEqual": "<="}
_OPERATORS = ("equal", "notEqual", *_BELOW, *_ABOVE, "isMissing", "isNotMissing")


def _simple(scope: Scope, tag: Tag) -> Node:
    tag.understood("field operator value")
    graph, field, operator = scope.graph, scope.named_by(tag), tag.choice("operator", _OPERATORS)
    if operator in ("isMissing", "isNotMissing"):
        is_missing = graph.apply("missing", field.node)
        return is_missing if operator == "isMissing" else graph.negation(is_missing)
    value = value_of(tag.required("value"), field.type, tag)
    if operator in _BELOW:
        return graph.apply(_BELOW[operator], require_number(field, tag), value)
    if operator in _ABOVE:
        return graph.apply(_ABOVE[operator], value, require_number(field, tag))
    is_equal = graph.apply("==", field.node, value)
    return is_equal if operator == "equal" else graph.negation(is_equal)


def _in_set(scope: Scope, tag: Tag) -> Node:
    tag.understood("field booleanOperator", ["Array"])
    field = scope.named_by(tag)
    is_in = scope.graph.is_among(field.node, items_of(tag.one("Array"), field.type))
    is_wanted = tag.choice("booleanOperator", ("isIn", "isNotIn")) == "isIn"
    return is_in if is_wanted else scope.graph.negation(is_in)


def _differ(graph: Graph, one: Node, other: Node) -> Node:
    return graph.negation(graph.apply("==", one, other))


def _compound(scope: Scope, tag: Tag) -> Node:
    tag.understood("booleanOperator", _PREDICATES)
    graph, operator = scope.graph, tag.choice("booleanOperator", ("and", "or", "xor", "surrogate"))
    parts = [_predicate(scope, part) for part in tag.parts]
    if not parts:
        raise tag.refusal("is empty", "export the model again")
    if operator == "surrogate":
        return reduce(graph.filled, parts)
    if operator == "xor":
        return reduce(lambda one, other: _differ(graph, one, other), parts)
    return graph.apply(operator, *parts)


def _predicate(scope: Scope, tag: Tag) -> Node:
    match tag.kind:
        case "SimplePredicate":
            return _simple(scope, tag)
        case "SimpleSetPredicate":
            return _in_set(scope, tag)
        case "CompoundPredicate":
            return _compound(scope, tag)
    return scope.graph.constant(tag.kind == "True")


def _points(scope: Scope, attribute: Tag) -> Node:
    formula = attribute.optional("ComplexPartialScore")
    if formula is None:
        return scope.graph.constant(attribute.finite("partialScore"))
    formula.understood("", EXPRESSIONS)
    return typed_expression_in(scope, formula, "double").node


def _characteristic(scope: Scope, characteristic: Tag) -> Node:
    characteristic.understood("name reasonCode baselineScore", ["Attribute"])
    graph = scope.graph
    node = graph.constant(Undefined.INVALID)
    for attribute in reversed(characteristic.all("Attribute")):
        attribute.understood("reasonCode partialScore", [*_PREDICATES, "ComplexPartialScore"])
        tests = [part for part in attribute.parts if part.kind in _PREDICATES]
        if len(tests) != 1:
            raise attribute.refusal("needs just one predicate", "export the model again")
        is_true = graph.filled(_predicate(scope, tests[0]), 0)
        node = graph.apply("if", is_true, _points(scope, attribute), node)
    return node


def total_points(scope: Scope, card: Tag) -> Node:
    listed = card.one("Characteristics")
    listed.understood("", ["Characteristic"])
    points = []
    for characteristic in listed.parts:
        with scope.graph.reading(characteristic.place):
            points.append(_characteristic(scope, characteristic))
    return scope.graph.apply("+", card.finite("initialScore", 0), *points)
