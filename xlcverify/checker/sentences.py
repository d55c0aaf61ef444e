"""The sentence for what a property asks. People read that, so it must say just what was proved."""

from __future__ import annotations

import json

from xlcverify.checker.findings import Json, Record, typed, typed_list


def as_literal(name: Json) -> str:
    """Bare, unless it could be taken for a part of the sentence. It is then a JSON string."""
    text = typed(name, str)
    marks = [*'"<>={},', " and ", " or ", " THEN "]
    has_syntax = text.startswith("(") or any(mark in text for mark in marks)
    if text and text == text.strip() and text.isprintable() and not has_syntax:
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in quoted)


def list_words(name: str, cells: Json, *, is_negated: bool) -> str:
    if cells == [None]:
        return f"{name} is not missing" if is_negated else f"{name} is missing"
    members = ["(missing)" if cell is None else as_literal(cell) for cell in cells]
    if len(members) == 1:
        return f"{name} {'!=' if is_negated else '='} {members[0]}"
    return f"{name} {'not in' if is_negated else 'in'} {{{', '.join(members)}}}"


def range_words(name: str, test: Record) -> str:
    lower = test.get("lower", test.get("above"))
    upper = test.get("upper", test.get("below"))
    to_upper = f"<= {upper}" if "upper" in test else f"< {upper}"
    if lower is None:
        words = f"{name} is a number" if upper is None else f"{name} {to_upper}"
    elif upper is None:
        words = f"{name} >= {lower}" if "lower" in test else f"{name} > {lower}"
    elif lower == upper and "lower" in test and "upper" in test:
        words = f"{name} = {lower}"
    else:
        words = f"{lower} {'<=' if 'lower' in test else '<'} {name} {to_upper}"
    return f"{words} (not {', '.join(test['except'])})" if test.get("except") else words


def condition_words(condition: Record) -> str:
    name = as_literal(condition["column"])
    choices = []
    for test in typed_list(condition["any"], dict):
        if "among" in test or "not" in test:
            cells = test.get("among", test.get("not"))
            choices.append(list_words(name, cells, is_negated="not" in test))
        else:
            choices.append(range_words(name, test))
    return choices[0] if len(choices) == 1 else f"({' or '.join(choices)})"


def claim_words(asked: Record) -> str:
    kind = asked["kind"]
    if kind == "independent":
        names = ", ".join(map(as_literal, asked["columns"]))
        return f"changing only {names} never changes the decision"
    if kind == "same":
        return f"{as_literal(asked['other_name'])} makes the same decisions"
    label = as_literal(asked["class"])
    if kind == "rule":
        return f"IF {' and '.join(map(condition_words, asked['conditions']))} THEN {label}"
    moves = "falls" if kind == "increasing" else "rises"
    if "tolerance" in asked:
        moves += f" by more than {asked['tolerance']}"
    words = f"the score for {label} never {moves} as {as_literal(asked['column'])} rises"
    order = " < ".join(map(as_literal, asked["order"]))
    return f"{words} through {order}" if order else words


def sentence_for(asked: Record) -> str:
    where = " and ".join(map(condition_words, asked["where"]))
    return f"{claim_words(asked)}, where {where}" if where else claim_words(asked)
