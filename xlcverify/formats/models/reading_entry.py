"""The ``reading`` key of a model file, to and from JSON."""

import sys
from collections.abc import Collection
from fractions import Fraction
from typing import Any, get_args

from xlcverify.formats import strict_json as js
from xlcverify.model.reading_rules import (
    MOST_DECIMALS,
    NUMBER_TYPES,
    DerivedRule,
    Edge,
    Limits,
    Null,
    ReadingRules,
    SparseRule,
)
from xlcverify.support.errors import InputError, located
from xlcverify.support.numbers import format_number
from xlcverify.support.text import quoted, suggestion


def _limits(value: object) -> Limits:
    if len(ends := js.sequence(value)) != 2:
        raise InputError("give the least and the greatest number, with null for no limit")
    least, greatest = (None if end is None else js.number(end) for end in ends)
    return least, greatest


def _types(value: object) -> dict[str, Limits | None]:
    kinds = js.record(value, (), NUMBER_TYPES)
    return {kind: None if ends is None else _limits(ends) for kind, ends in kinds.items()}


def _limits_entry(limits: Limits | None) -> list[str | None] | None:
    return (
        None if limits is None else [None if end is None else format_number(end) for end in limits]
    )


def _distance(value: object) -> Fraction:
    if (number := js.number(value)) < 0:
        raise InputError("a number is negative; give 0 or more")
    return number


def _edge(value: object) -> Edge:
    ends = [js.number(end) for end in js.sequence(value)]
    if len(ends) != 2 or max(map(abs, ends)) > sys.float_info.max:
        raise InputError("give each edge as two floats, the cell's and the formula's")
    return Edge(float(ends[0]), float(ends[1]))


def _decimals(value: object) -> int:
    if (number := js.number(value)) not in range(MOST_DECIMALS + 1):
        raise InputError(f"give 'decimals' as a whole number from 0 to {MOST_DECIMALS}")
    return int(number)


def _derived_rule(value: object) -> DerivedRule:
    entry = js.record(value, (), ("decimals", "inputs", "covered", "slope", "edges"))
    return DerivedRule(
        decimals=_decimals(entry["decimals"]) if "decimals" in entry else None,
        float32=js.choice(entry.get("inputs", "float64"), ("float32", "float64")) == "float32",
        covered=_distance(entry.get("covered", "0")),
        slope=_distance(entry["slope"]) if "slope" in entry else None,
        edges=tuple(map(_edge, js.sequence(entry.get("edges", [])))),
    )


def _derived_entry(rule: DerivedRule) -> dict[str, Any]:
    entry = {
        "decimals": None if rule.decimals is None else str(rule.decimals),
        "inputs": "float32" if rule.float32 else None,
        "covered": format_number(rule.covered) if rule.covered else None,
        "slope": None if rule.slope is None else format_number(rule.slope),
        "edges": [list(map(repr, edge)) for edge in rule.edges],
    }
    return {key: value for key, value in entry.items() if value}


def rules_from_entry(value: object, feature_names: Collection[str]) -> ReadingRules:
    entry = js.record(
        value,
        (),
        ("sparse", "other_nulls", "margins", "by_code", "limits", "types", "exact", "derived"),
    )
    with located("'by_code'"):
        by_code = tuple(map(js.text, js.sequence(entry.get("by_code", []))))
    with located("'limits'"):
        limits = {name: _limits(ends) for name, ends in js.mapping(entry.get("limits", {})).items()}
    with located("'types'"):
        types = {name: _types(kinds) for name, kinds in js.mapping(entry.get("types", {})).items()}
    with located("'exact'"):
        exact = tuple(map(js.text, js.sequence(entry.get("exact", []))))
    with located("'derived'"):
        stated = js.mapping(entry.get("derived", {}))
        derived = {name: _derived_rule(rule) for name, rule in stated.items()}
    nulls, margins = (js.mapping(entry.get(key, {})) for key in ("other_nulls", "margins"))
    for name in {*nulls, *margins, *by_code, *limits, *types, *exact, *derived} - set(
        feature_names
    ):
        raise InputError(
            f"unknown feature {quoted(name)}{suggestion(name, feature_names)}; correct it"
        )
    with located("'sparse'"):
        sparse = js.choice(entry["sparse"], get_args(SparseRule)) if "sparse" in entry else None
    with located("'other_nulls'"):
        other_nulls = {
            name: tuple(js.choice(null, get_args(Null)) for null in js.sequence(listed))
            for name, listed in nulls.items()
        }
    with located("'margins'"):
        distances = {name: js.number(margin) for name, margin in margins.items()}
        if min(distances.values(), default=0) < 0:
            raise InputError("one is negative; give distances of 0 or more")
    return ReadingRules(
        sparse=sparse,
        other_nulls=other_nulls,
        margins=distances,
        by_code=by_code if "by_code" in entry else None,
        limits=limits,
        types=types,
        exact=exact,
        derived=derived,
    )


def rules_entry(rules: ReadingRules) -> dict[str, Any]:
    """Empty if there are no rules."""
    entry = {
        "sparse": rules.sparse,
        "other_nulls": {name: list(nulls) for name, nulls in rules.other_nulls.items()},
        "margins": {name: format_number(margin) for name, margin in rules.margins.items()},
        "limits": {name: _limits_entry(ends) for name, ends in rules.limits.items()},
        "exact": list(rules.exact),
        "derived": {name: _derived_entry(rule) for name, rule in rules.derived.items()},
        "types": {
            name: {kind: _limits_entry(ends) for kind, ends in kinds.items()}
            for name, kinds in rules.types.items()
        },
    }
    stated: dict[str, Any] = {key: value for key, value in entry.items() if value}
    return stated if rules.by_code is None else stated | {"by_code": list(rules.by_code)}
