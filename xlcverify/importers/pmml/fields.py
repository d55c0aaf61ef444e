"""Fields by name: the columns, what a model's MiningSchema makes of them, and derived fields."""

import math
from collections.abc import Callable

from xlcverify.importers.graphs.nodes import Graph, Input, Node
from xlcverify.importers.graphs.operations import Undefined, Value
from xlcverify.importers.pmml.document import Tag, is_number
from xlcverify.importers.pmml.values import (
    TYPES,
    Typed,
    is_within,
    require_number,
    stated,
    value_of,
)
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

_MINING_FIELD = """
    name usageType optype importance outliers lowValue highValue missingValueReplacement
    missingValueTreatment invalidValueTreatment invalidValueReplacement
"""
_INVALID_TREATMENTS = ("returnInvalid", "asIs", "asMissing", "asValue")
_OUTLIER_TREATMENTS = ("asIs", "asMissingValues", "asExtremeValues")


class Scope:
    """A field is worked out when it is first asked for, so one that no result needs is never read."""

    def __init__(self, graph: Graph, outer: "Scope | None" = None) -> None:
        self.graph, self.outer = graph, outer
        self.functions: dict[str, Tag] = outer.functions if outer else {}
        self.declarations: dict[str, Tag] = {}
        self._makers: dict[str, Callable[[], Typed]] = {}
        self._known: dict[str, Typed] = {}

    def declare(self, declaration: Tag, make: Callable[[], Typed]) -> None:
        name = declaration.required("name")
        if name in self.declarations:
            raise declaration.refusal("repeats a name", "give each field its own")
        self.declarations[name], self._makers[name] = declaration, make

    def declaration_of(self, name: str) -> Tag | None:
        """The outermost, which is the field's own."""
        outer = self.outer.declaration_of(name) if self.outer else None
        return self.declarations.get(name) if outer is None else outer

    def field(self, name: str, user: Tag) -> Typed:
        if name not in self.declarations:
            if self.outer is None:
                why = f"uses {quoted(name)}, which is no active or derived field"
                raise user.refusal(why, "export the model again")
            return self.outer.field(name, user)
        if name not in self._known:
            if name not in self._makers:
                raise self.declarations[name].refusal("depends on itself", "export the model again")
            with self.graph.reading(self.declarations[name].place):
                self._known[name] = self._makers.pop(name)()
        return self._known[name]

    def named_by(self, user: Tag, attribute: str = "field") -> Typed:
        return self.field(user.required(attribute), user)


def is_active(mining_field: Tag) -> bool:
    return mining_field.get("usageType", "active") == "active"


def column_of(graph: Graph, data_field: Tag) -> Typed:
    name, kind = data_field.required("name"), data_field.choice("dataType", TYPES)
    if kind == "string":
        column = Input(name, "text")
    elif kind == "boolean":
        column = Input(name, "boolean")
    else:
        column = Input(name, "number", narrow=kind == "float", whole=kind == "integer")
        column.is_continuous = data_field.get("optype") == "continuous"
    return Typed(graph.input(column), kind)


def listed_values(field: Tag, kind: str, status: str) -> list[float | str]:
    """Those that the field declares ``valid``, ``invalid`` or ``missing``."""
    found = []
    for value in field.all("Value"):
        value.understood("value displayValue property")
        text = value.required("value")
        if value.choice("property", ("valid", "invalid", "missing"), "valid") != status:
            continue
        # A numeric field may name a text such as NA, which no number equals.
        if status == "valid" or kind == "string" or is_number(text):
            found.append(value_of(text, kind, value))
    return found


def _is_valid(graph: Graph, value: Typed, field: Tag) -> Node:
    valid, invalid = (listed_values(field, value.type, status) for status in ("valid", "invalid"))
    intervals = field.all("Interval")
    if valid and intervals:
        why = "has both intervals and valid values, which evaluators read differently"
        raise field.refusal(why, "keep one or the other")
    is_valid = graph.constant(1)
    if valid:
        is_valid = graph.is_among(value.node, valid)
    elif intervals:
        is_valid = graph.apply("or", *(is_within(graph, value, each) for each in intervals))
    if not invalid:
        return is_valid
    return graph.apply("if", graph.is_among(value.node, invalid), 0, is_valid)


def _if_missing(mining_field: Tag, kind: str) -> Value:
    if mining_field.get("missingValueTreatment") == "returnInvalid":
        return Undefined.INVALID
    return stated(mining_field, "missingValueReplacement", kind)


def _if_invalid(value: Typed, mining_field: Tag) -> Node | Value:
    match mining_field.choice("invalidValueTreatment", _INVALID_TREATMENTS, "returnInvalid"):
        case "asMissing":
            return _if_missing(mining_field, value.type)
        case "asValue":
            replacement = mining_field.required("invalidValueReplacement")
            return value_of(replacement, value.type, mining_field)
        case "asIs" if "invalidValueReplacement" in mining_field.attrib:
            raise mining_field.refusal("both keeps and replaces invalid values", "use asValue")
        case "asIs":
            return value.node
    return Undefined.INVALID


def _if_valid(graph: Graph, value: Typed, mining_field: Tag) -> Node:
    treatment = mining_field.choice("outliers", _OUTLIER_TREATMENTS, "asIs")
    if treatment == "asIs":
        return value.node
    number = require_number(value, mining_field)
    low, high = (
        mining_field.number("lowValue", -math.inf),
        mining_field.number("highValue", math.inf),
    )
    if treatment == "asExtremeValues":
        narrow = value.type == "float"
        floor, ceiling = (graph.apply("round", end, narrow=narrow) for end in (low, high))
        return graph.minimum(graph.maximum(number, floor), ceiling)
    is_outlier = graph.apply("or", graph.apply("<", number, low), graph.apply("<", high, number))
    return graph.apply("if", is_outlier, _if_missing(mining_field, value.type), number)


def treats_values(mining_field: Tag) -> bool:
    """A model inside another takes a field as it comes, unless it says more than the defaults."""
    mining_field.understood(_MINING_FIELD)
    return (
        mining_field.get("outliers", "asIs") != "asIs"
        or mining_field.get("invalidValueTreatment", "returnInvalid") != "returnInvalid"
        or mining_field.get("missingValueTreatment") == "returnInvalid"
        or "missingValueReplacement" in mining_field.attrib
    )


def treated(graph: Graph, value: Typed, field: Tag, mining_field: Tag) -> Typed:
    """The value once missing, invalid and outlying ones have been dealt with."""
    mining_field.understood(_MINING_FIELD)
    if field.kind == "DataField":
        field.understood(
            "name displayName optype dataType taxonomy isCyclic", ("Value", "Interval")
        )
    present = graph.apply(
        "if",
        _is_valid(graph, value, field),
        _if_valid(graph, value, mining_field),
        _if_invalid(value, mining_field),
    )
    is_missing = graph.apply("missing", value.node)
    if codes := listed_values(field, value.type, "missing"):
        if set(codes) & set(listed_values(field, value.type, "invalid")):
            raise field.refusal("calls one value both missing and invalid", "keep one or the other")
        is_missing = graph.apply("or", is_missing, graph.is_among(value.node, codes))
    node = graph.apply("if", is_missing, _if_missing(mining_field, value.type), present)
    return Typed(node, value.type)


def data_fields(root: Tag) -> dict[str, Tag]:
    fields = root.one("DataDictionary").all("DataField")
    by_name = {field.required("name"): field for field in fields}
    if len(by_name) < len(fields):
        raise InputError("two DataFields have the same name; give each its own")
    return by_name
