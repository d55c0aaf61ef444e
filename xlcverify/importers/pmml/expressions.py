"""PMML's expressions, from which derived fields and a scorecard's points are made."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from xlcverify.importers.graphs.nodes import Graph, Node
from xlcverify.importers.graphs.operations import Undefined, Value
from xlcverify.importers.pmml.document import Tag
from xlcverify.importers.pmml.fields import Scope
from xlcverify.importers.pmml.functions import FUNCTIONS, Call
from xlcverify.importers.pmml.values import (
    TYPES,
    Typed,
    converted,
    is_within,
    require_number,
    stated,
    type_of,
    value_of,
)
from xlcverify.support.text import quoted

_Point = tuple[float, float]


def _or_mapped(graph: Graph, given: Sequence[Node], result: Typed, tag: Tag) -> Typed:
    """What the element's mapMissingTo says, where any of the given values is missing."""
    if "mapMissingTo" not in tag.attrib:
        return result
    is_missing = graph.apply("or", *(graph.apply("missing", node) for node in given))
    mapped = stated(tag, "mapMissingTo", result.type)
    return Typed(graph.apply("if", is_missing, mapped, result.node), result.type)


def _constant(scope: Scope, tag: Tag, _: str | None) -> Typed:
    tag.understood("dataType missing")
    text = tag.text or ""
    kind = tag.choice("dataType", TYPES, type_of([text]))
    if tag.get("missing") == "true" or (not text and tag.get("dataType") != "string"):
        return Typed(scope.graph.constant(None), kind)
    return Typed(scope.graph.constant(value_of(text, kind, tag)), kind)


def _field_ref(scope: Scope, tag: Tag, _: str | None) -> Typed:
    tag.understood("field mapMissingTo")
    value = scope.named_by(tag)
    return _or_mapped(scope.graph, [value.node], value, tag)


def _line(graph: Graph, x: Node, start: _Point, end: _Point) -> Node:
    share = graph.apply("/", graph.apply("-", x, start[0]), end[0] - start[0])
    return graph.apply("+", start[1], graph.apply("*", share, end[1] - start[1]))


def _norm_continuous(scope: Scope, tag: Tag, _: str | None) -> Typed:
    tag.understood("field mapMissingTo outliers", ["LinearNorm"])
    graph, x = scope.graph, require_number(scope.named_by(tag), tag)
    points = [(norm.finite("orig"), norm.finite("norm")) for norm in tag.all("LinearNorm")]
    if len(points) < 2 or any(start[0] >= end[0] for start, end in pairwise(points)):
        raise tag.refusal("needs two or more points in ascending order", "export the model again")
    node = _line(graph, x, points[0], points[1])
    for start, end in pairwise(points[1:]):
        node = graph.apply(
            "if", graph.apply("below", x, start[0]), node, _line(graph, x, start, end)
        )
    outliers = tag.choice("outliers", ("asIs", "asMissingValues", "asExtremeValues"), "asIs")
    (low, at_low), (high, at_high) = points[0], points[-1]
    if outliers == "asExtremeValues":
        node = graph.apply("if", graph.apply("below", x, low), at_low, node)
        node = graph.apply("if", graph.apply("below", high, x), at_high, node)
    elif outliers == "asMissingValues":
        # Evaluators differ on whether mapMissingTo then applies.
        outlying = Undefined.INVALID if "mapMissingTo" in tag.attrib else None
        is_outlier = graph.apply("or", graph.apply("<", x, low), graph.apply("<", high, x))
        node = graph.apply("if", is_outlier, outlying, node)
    return _or_mapped(graph, [x], Typed(node, "double"), tag)


def _norm_discrete(scope: Scope, tag: Tag, _: str | None) -> Typed:
    tag.understood("field value mapMissingTo method")
    value = scope.named_by(tag)
    node = scope.graph.apply("==", value.node, value_of(tag.required("value"), value.type, tag))
    return _or_mapped(scope.graph, [value.node], Typed(node, "double"), tag)


def _result_type(tag: Tag, wanted: str | None) -> str:
    """Its values are text in the file, so they are read in the type that they end up with."""
    own = tag.choice("dataType", TYPES, "string")
    return wanted or own if own == "string" else own


def _discretize(scope: Scope, tag: Tag, wanted: str | None) -> Typed:
    tag.understood("field mapMissingTo defaultValue dataType", ["DiscretizeBin"])
    graph, value, kind = scope.graph, scope.named_by(tag), _result_type(tag, wanted)
    node = graph.constant(stated(tag, "defaultValue", kind))
    for each in reversed(tag.all("DiscretizeBin")):
        each.understood("binValue", ["Interval"])
        level = value_of(each.required("binValue"), kind, each)
        node = graph.apply("if", is_within(graph, value, each.one("Interval")), level, node)
    return _or_mapped(graph, [value.node], Typed(node, kind), tag)


def _map_values(scope: Scope, tag: Tag, wanted: str | None) -> Typed:
    parts = ("FieldColumnPair", "InlineTable")
    tag.understood("mapMissingTo defaultValue outputColumn dataType", parts)
    if len(tag.all("FieldColumnPair")) > 1:
        raise tag.refusal("looks up several fields at once, so the score is not a sum over columns")
    pair, kind = tag.one("FieldColumnPair"), _result_type(tag, wanted)
    key, columns = scope.named_by(pair), (pair.required("column"), tag.required("outputColumn"))
    entries: dict[Any, Value] = {}
    for row in tag.within("InlineTable", "row"):
        cells = {cell.tag: cell.text or "" for cell in row.parts}
        if lacking := [column for column in columns if column not in cells]:
            raise row.refusal(f"lacks the column {quoted(lacking[0])}", "export the model again")
        found, result = value_of(cells[columns[0]], key.type, row), cells[columns[1]]
        if found in entries:
            raise row.refusal(f"repeats the value {quoted(found)}", "keep one of its rows")
        entries[found] = value_of(result, kind, row)
    node = scope.graph.lookup(key.node, entries, stated(tag, "defaultValue", kind))
    return _or_mapped(scope.graph, [key.node], Typed(node, kind), tag)


def _mend_sas_parameters(definition: Tag) -> None:
    """SAS writes the parameter for a format's width as a Constant whose text is its name."""
    if not definition.required("name").startswith("SAS-"):
        return
    for part in definition.iter():
        if isinstance(part, Tag) and part.kind == "Constant" and part.text == "FMTWIDTH":
            part.tag = str(part.tag).replace("Constant", "FieldRef")
            part.attrib, part.text = {"field": "FMTWIDTH"}, None


def _defined_call(scope: Scope, definition: Tag, arguments: Sequence[Typed], tag: Tag) -> Typed:
    definition.understood("name optype dataType", ["ParameterField", *EXPRESSIONS])
    _mend_sas_parameters(definition)
    parameters = definition.all("ParameterField")
    if len(parameters) != len(arguments):
        raise tag.refusal("has the wrong number of arguments", "export the model again")
    inner = Scope(scope.graph)
    # Without itself, so that it cannot call itself.
    inner.functions = {name: f for name, f in scope.functions.items() if f is not definition}
    for parameter, argument in zip(parameters, arguments, strict=True):
        parameter.understood("name optype dataType displayName")
        kind = parameter.choice("dataType", TYPES, argument.type)
        inner.declare(parameter, partial(converted, scope.graph, argument, kind, parameter))
    return typed_expression_in(inner, definition)


def _apply(scope: Scope, tag: Tag, _: str | None) -> Typed:
    """Where a function has no value, the row is left out of the domain, whatever the treatment."""
    tag.understood("function mapMissingTo defaultValue invalidValueTreatment", EXPRESSIONS)
    graph, name = scope.graph, tag.required("function")
    if name not in FUNCTIONS and name not in scope.functions:
        raise tag.refusal(f"calls the function {quoted(name)}, which is not supported")
    graph.require_room(len(tag.parts))
    arguments = [EXPRESSIONS[part.kind](scope, part, None) for part in tag.parts]
    if name not in FUNCTIONS:
        graph.constant(None)  # Each call counts towards the limit, even one that computes nothing.
        result = _defined_call(scope, scope.functions[name], arguments, tag)
    elif FUNCTIONS[name].least <= len(arguments) <= FUNCTIONS[name].most:
        result = FUNCTIONS[name].build(Call(graph, tag, arguments))
    else:
        raise tag.refusal("has the wrong number of arguments", "export the model again")
    if name in ("if", "min", "max"):  # These can pass on a value that its field calls invalid.
        tag.choice("invalidValueTreatment", ("returnInvalid", "asIs"), "asIs")
    given = arguments
    if name == "if" and "mapMissingTo" in tag.attrib:
        # Evaluators differ on whether it is for a missing branch too.
        given, result = (
            arguments[:1],
            Typed(graph.filled(result.node, Undefined.INVALID), result.type),
        )
    if "defaultValue" in tag.attrib:
        default = stated(tag, "defaultValue", result.type)
        result = Typed(graph.filled(result.node, default), result.type)
    return _or_mapped(graph, [argument.node for argument in given], result, tag)


EXPRESSIONS: dict[str, Callable[[Scope, Tag, str | None], Typed]] = {
    "Constant": _constant,
    "FieldRef": _field_ref,
    "NormContinuous": _norm_continuous,
    "NormDiscrete": _norm_discrete,
    "Discretize": _discretize,
    "MapValues": _map_values,
    "Apply": _apply,
}


def typed_expression_in(scope: Scope, holder: Tag, default: str | None = None) -> Typed:
    """The holder's one expression, in the holder's dataType."""
    found = [part for part in holder.parts if part.kind in EXPRESSIONS]
    if len(found) != 1:
        raise holder.refusal("needs just one expression", "export the model again")
    wanted = holder.choice("dataType", TYPES) if "dataType" in holder.attrib else default
    value = EXPRESSIONS[found[0].kind](scope, found[0], wanted)
    return converted(scope.graph, value, wanted or value.type, holder)


def _derived(scope: Scope, field: Tag) -> Typed:
    field.understood("name displayName optype dataType", [*EXPRESSIONS, "Value"])
    for value in field.all("Value"):
        value.choice("property", ["valid"], "valid")
    return typed_expression_in(scope, field)


def declare_derived(scope: Scope, holder: Tag | None) -> None:
    if holder is None:
        return
    holder.understood("", ("DerivedField", "DefineFunction"))
    for field in holder.all("DerivedField"):
        scope.declare(field, partial(_derived, scope, field))
    scope.functions |= {each.required("name"): each for each in holder.all("DefineFunction")}
