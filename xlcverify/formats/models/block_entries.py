"""The keys ``joint`` and ``exclude`` of a model file, to and from JSON."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from xlcverify.formats import strict_json as js
from xlcverify.model.blocks.exclusions import Exclusion, Test
from xlcverify.model.blocks.formulas import ARITIES, Call, Column, Formula, Is
from xlcverify.model.blocks.joints import Joint
from xlcverify.model.classifier import Feature
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import Interval, Numeric
from xlcverify.support.errors import InputError, located
from xlcverify.support.numbers import format_number
from xlcverify.support.text import quoted, suggestion

MAX_JOINTS = 2000
MAX_EXCLUSIONS = 2000
MAX_POWER = 1000

_FLOATS = Grid("float64")


def _float(value: object) -> float:
    return float(_FLOATS.rounded(js.number(value)))


def formula_from_entry(value: object) -> Formula:
    if isinstance(value, Mapping):
        leaf = js.record(value, ("column",), ("is",))
        name = js.text(leaf["column"])
        return Is(name, js.text(leaf["is"])) if "is" in leaf else Column(name)
    if not isinstance(value, list | tuple):
        return _float(value)
    operator = js.choice(value[0] if value else None, list(ARITIES))
    operands = tuple(map(formula_from_entry, value[1:]))
    if len(operands) != ARITIES[operator]:
        raise InputError(
            f"{quoted(operator)} has {len(operands)} operands; give {ARITIES[operator]}"
        )
    exponent = operands[-1]
    if operator == "**" and not (isinstance(exponent, float) and 0 < abs(exponent) <= MAX_POWER):
        raise InputError(f"give a number as the exponent, not 0, and within ±{MAX_POWER:,}")
    return Call(operator, operands)


def formula_entry(formula: Formula) -> Any:
    match formula:
        case Column(name):
            return {"column": name}
        case Is(name, label):
            return {"column": name, "is": label}
        case Call(operator, operands):
            return [operator, *map(formula_entry, operands)]
    return _FLOATS.text(Fraction(formula))


def _joint(value: object, weight: Callable[[object], Fraction]) -> Joint:
    entry = js.record(value, ("formula", "weights"), ("offsets", "edges", "missing"))
    with located("'formula'"):
        formula = formula_from_entry(entry["formula"])
    weights = tuple(map(weight, js.sequence(entry["weights"])))
    offsets = (Fraction(0),) * len(weights)
    if "offsets" in entry:
        offsets = tuple(map(weight, js.sequence(entry["offsets"])))
    edges = tuple(map(_float, js.sequence(entry.get("edges", []))))
    missing = weight(entry["missing"]) if "missing" in entry else None
    return Joint(formula, weights, offsets, edges, missing)


def joints_from_entries(value: object, weight: Callable[[object], Fraction]) -> tuple[Joint, ...]:
    if len(entries := js.sequence(value)) > MAX_JOINTS:
        raise InputError(f"there are over {MAX_JOINTS:,} terms; drop some")
    joints = []
    for place, entry in enumerate(entries, 1):
        with located(f"item {place}"):
            joints.append(_joint(entry, weight))
    return tuple(joints)


def joint_entry(joint: Joint) -> dict[str, Any]:
    """Weights stay fractions here, since they alone differ from class to class."""
    entry: dict[str, Any] = {"formula": formula_entry(joint.formula)}
    if joint.edges:
        entry["edges"] = [_FLOATS.text(Fraction(edge)) for edge in joint.edges]
    entry |= {"weights": list(joint.weights), "offsets": list(joint.offsets)}
    return entry if joint.missing is None else entry | {"missing": joint.missing}


def _listed(feature: Feature, value: object) -> tuple[str | Fraction | None, ...]:
    def read(cell: object) -> str | Fraction:
        if isinstance(feature, Numeric):
            return feature.grid.rounded(js.number(cell))
        return js.text(cell)

    return tuple(None if cell is None else read(cell) for cell in js.sequence(value))


def _test(feature: Feature, value: object) -> Test:
    if not isinstance(value, Mapping):
        return Test(feature.name, _listed(feature, value))
    if "not" in value:
        return Test(feature.name, _listed(feature, js.record(value, ("not",))["not"]), negated=True)
    ends = js.record(value, (), ("lower", "upper"))
    grid = feature.grid if isinstance(feature, Numeric) else Grid()
    lower, upper = (
        grid.rounded(js.number(ends[key])) if key in ends else None for key in ("lower", "upper")
    )
    return Test(feature.name, interval=Interval(lower, upper))


def exclusions_from_entries(value: object, features: Sequence[Feature]) -> tuple[Exclusion, ...]:
    if len(entries := js.sequence(value)) > MAX_EXCLUSIONS:
        raise InputError(f"there are over {MAX_EXCLUSIONS:,} exclusions; use a link")
    by_name, exclusions = {feature.name: feature for feature in features}, []
    for place, entry in enumerate(entries, 1):
        tests = []
        with located(f"item {place}"):
            for name, test in js.mapping(entry).items():
                if name not in by_name:
                    hint = suggestion(name, by_name)
                    raise InputError(f"unknown feature {quoted(name)}{hint}; correct it")
                with located(quoted(name)):
                    tests.append(_test(by_name[name], test))
        exclusions.append(tuple(tests))
    return tuple(exclusions)


def _test_entry(test: Test) -> Any:
    if test.interval is not None:
        ends = {"lower": test.interval.lower, "upper": test.interval.upper}
        return {key: format_number(end) for key, end in ends.items() if end is not None}
    cells = [format_number(v) if isinstance(v, Fraction) else v for v in test.listed]
    return {"not": cells} if test.negated else cells


def exclusion_entry(tests: Exclusion) -> dict[str, Any]:
    return {test.name: _test_entry(test) for test in tests}
