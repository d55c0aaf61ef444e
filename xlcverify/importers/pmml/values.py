"""PMML's typed values, and the intervals and lists of them that a file states."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from xlcverify.importers.graphs.nodes import Graph, Node
from xlcverify.importers.graphs.operations import Undefined
from xlcverify.importers.pmml.document import Tag, is_number
from xlcverify.support.numbers import nearest_float32
from xlcverify.support.text import quoted

TYPES = ("string", "boolean", "integer", "float", "double")
"""An operation on numbers has the later of its operands' types."""

_TRUTHS = {"true": 1.0, "false": 0.0, "1": 1.0, "0": 0.0, "1.0": 1.0, "0.0": 0.0}
_CLOSURES = ("openOpen", "openClosed", "closedOpen", "closedClosed")
_ARRAY_ITEM = re.compile(r'"((?:\\"|[^"])*+)"|(\S+)', re.ASCII)


class Typed(NamedTuple):
    node: Node
    type: str


def value_of(text: str, kind: str, holder: Tag) -> float | str:
    """The text as a value of the type. An integer field may be compared with a fraction."""
    if kind == "string":
        return text
    if kind == "boolean":
        if text.lower() not in _TRUTHS:
            raise holder.refusal(f"has {quoted(text)} for a truth value", "write true or false")
        return _TRUTHS[text.lower()]
    number = holder.as_number(text)
    return nearest_float32(number) if kind == "float" else number


def stated(holder: Tag, attribute: str, kind: str) -> float | str | None:
    text = holder.get(attribute)
    return None if text is None else value_of(text, kind, holder)


def type_of(texts: Sequence[str]) -> str:
    """For values whose type the file leaves out."""
    if not all(map(is_number, texts)):
        return "string"
    return "integer" if all(text.strip().lstrip("+-").isdecimal() for text in texts) else "double"


def require_number(value: Typed, holder: Tag) -> Node:
    if value.type == "string":
        raise holder.refusal("takes text for a number", "give the field a numeric dataType")
    return value.node


def converted(graph: Graph, value: Typed, kind: str, holder: Tag) -> Typed:
    if kind == value.type:
        return value
    if value.type == "string" and isinstance(value.node.value, str):
        return Typed(graph.constant(value_of(value.node.value, kind, holder)), kind)
    if "string" in (kind, value.type) or kind == "boolean":
        raise holder.refusal(f"turns a value of the type {value.type} into the type {kind}")
    if kind == "integer" and value.type != "boolean":
        is_whole = graph.apply("==", graph.apply("truncate", value.node), value.node)
        return Typed(graph.apply("if", is_whole, value.node, Undefined.INVALID), kind)
    if kind == "float":
        return Typed(graph.apply("round", value.node, narrow=True), kind)
    return Typed(value.node, kind)


def is_within(graph: Graph, value: Typed, interval: Tag) -> Node:
    interval.understood("closure leftMargin rightMargin")
    closure, number = interval.choice("closure", _CLOSURES), require_number(value, interval)
    left, right = interval.number("leftMargin", -math.inf), interval.number("rightMargin", math.inf)
    after = graph.apply("<=" if closure.startswith("closed") else "<", left, number)
    before = graph.apply("<=" if closure.endswith("Closed") else "<", number, right)
    return graph.apply("and", after, before)


def items_of(array: Tag, kind: str) -> list[float | str]:
    array.understood("n type")
    matches = _ARRAY_ITEM.findall(array.text or "")
    texts = [bare or in_quotes.replace('\\"', '"') for in_quotes, bare in matches]
    if array.number("n", len(texts)) != len(texts):
        raise array.refusal(f"has {len(texts)} items, and says otherwise", "correct its n")
    return [value_of(text, kind, array) for text in texts]
