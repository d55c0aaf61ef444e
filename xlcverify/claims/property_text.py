"""A property as a sentence, and as the key ``asked`` of its record. The checker holds one against the other."""

import json
from collections.abc import Iterable
from typing import Any

from xlcverify.claims.properties import (
    Among,
    Between,
    Cell,
    Condition,
    Independent,
    Monotone,
    Property,
    Rule,
    SameAs,
)
from xlcverify.support.text import escaped, literal


def _word(text: str) -> str:
    """In quotes also if it could pass for several names, or for a part of the sentence."""
    is_plain = not text.startswith("(") and not any(
        part in text for part in (",", " or ", " THEN ")
    )
    return literal(text) if is_plain else escaped(json.dumps(text, ensure_ascii=False))


def _member(cell: Cell) -> str:
    return "(missing)" if cell is None else _word(cell)


def _among_text(name: str, test: Among) -> str:
    if test.cells == (None,):
        return f"{name} is not missing" if test.negated else f"{name} is missing"
    if len(test.cells) == 1:
        return f"{name} {'!=' if test.negated else '='} {_member(test.cells[0])}"
    members = ", ".join(map(_member, test.cells))
    return f"{name} {'not in' if test.negated else 'in'} {{{members}}}"


def _between_text(name: str, test: Between) -> str:
    below = "<" if test.upper_open else "<="
    if test.lower is None:
        text = f"{name} is a number" if test.upper is None else f"{name} {below} {test.upper}"
    elif test.upper is None:
        text = f"{name} {'>' if test.lower_open else '>='} {test.lower}"
    elif test.lower == test.upper and not (test.lower_open or test.upper_open):
        text = f"{name} = {test.lower}"
    else:
        text = f"{test.lower} {'<' if test.lower_open else '<='} {name} {below} {test.upper}"
    return f"{text} (not {', '.join(test.codes)})" if test.codes else text


def condition_text(condition: Condition) -> str:
    name = _word(condition.column)
    texts = [
        _among_text(name, test) if isinstance(test, Among) else _between_text(name, test)
        for test in condition.tests
    ]
    return texts[0] if len(texts) == 1 else f"({' or '.join(texts)})"


def _all_of(conditions: Iterable[Condition]) -> str:
    return " and ".join(map(condition_text, conditions))


def statement(claim: Property) -> str:
    match claim:
        case Independent():
            text = (
                f"changing only {', '.join(map(_word, claim.columns))} never changes the decision"
            )
        case Monotone():
            moves = "falls" if claim.rising else "rises"
            moves += "" if claim.tolerance is None else f" by more than {claim.tolerance}"
            text = (
                f"the score for {_word(claim.label)} never {moves} as {_word(claim.column)} rises"
            )
            if claim.order:
                text += f" through {' < '.join(map(_word, claim.order))}"
        case SameAs():
            text = f"{_word(claim.other_name)} makes the same decisions"
        case Rule():
            text = f"IF {_all_of(claim.conditions)} THEN {_word(claim.label)}"
    return f"{text}, where {_all_of(claim.where)}" if claim.where else text


def _test_entry(test: Among | Between) -> dict[str, Any]:
    if isinstance(test, Among):
        return {"not" if test.negated else "among": list(test.cells)}
    entry: dict[str, Any] = {}
    if test.lower is not None:
        entry["above" if test.lower_open else "lower"] = test.lower
    if test.upper is not None:
        entry["below" if test.upper_open else "upper"] = test.upper
    if test.codes:
        entry["except"] = list(test.codes)
    return entry


def _condition_entries(conditions: Iterable[Condition]) -> list[dict[str, Any]]:
    return [{"column": own.column, "any": [*map(_test_entry, own.tests)]} for own in conditions]


def asked_entry(claim: Property) -> dict[str, Any]:
    entry: dict[str, Any]
    match claim:
        case Independent():
            entry = {"kind": "independent", "columns": list(claim.columns)}
        case Monotone():
            kind = "increasing" if claim.rising else "decreasing"
            entry = {"kind": kind, "column": claim.column, "class": claim.label}
            entry["order"] = list(claim.order)
            entry |= {} if claim.tolerance is None else {"tolerance": claim.tolerance}
        case SameAs():
            entry = {"kind": "same", "other": claim.other, "other_name": claim.other_name}
        case Rule():
            conditions = _condition_entries(claim.conditions)
            entry = {"kind": "rule", "conditions": conditions, "class": claim.label}
    return entry | {"where": _condition_entries(claim.where)}
