"""The ``reading`` key of a model file, to and from JSON."""

from collections.abc import Collection
from typing import Any, get_args

from xlcverify.formats import strict_json as js
from xlcverify.model.reading_rules import NUMBER_TYPES, Limits, Null, ReadingRules, SparseRule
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


def rules_from_entry(value: object, feature_names: Collection[str]) -> ReadingRules:
    entry = js.record(
        value, (), ("sparse", "other_nulls", "margins", "by_code", "limits", "types", "exact")
    )
    with located("'by_code'"):
        by_code = tuple(map(js.text, js.sequence(entry.get("by_code", []))))
    with located("'limits'"):
        limits = {name: _limits(ends) for name, ends in js.mapping(entry.get("limits", {})).items()}
    with located("'types'"):
        types = {name: _types(kinds) for name, kinds in js.mapping(entry.get("types", {})).items()}
    with located("'exact'"):
        exact = tuple(map(js.text, js.sequence(entry.get("exact", []))))
    nulls, margins = (js.mapping(entry.get(key, {})) for key in ("other_nulls", "margins"))
    for name in {*nulls, *margins, *by_code, *limits, *types, *exact} - set(feature_names):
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
    )


def rules_entry(rules: ReadingRules) -> dict[str, Any]:
    """Empty if there are no rules."""
    entry = {
        "sparse": rules.sparse,
        "other_nulls": {name: list(nulls) for name, nulls in rules.other_nulls.items()},
        "margins": {name: format_number(margin) for name, margin in rules.margins.items()},
        "limits": {name: _limits_entry(ends) for name, ends in rules.limits.items()},
        "exact": list(rules.exact),
        "types": {
            name: {kind: _limits_entry(ends) for kind, ends in kinds.items()}
            for name, kinds in rules.types.items()
        },
    }
    stated: dict[str, Any] = {key: value for key, value in entry.items() if value}
    return stated if rules.by_code is None else stated | {"by_code": list(rules.by_code)}
