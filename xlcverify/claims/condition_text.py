"""How a condition on one feature is printed. ``oracles/rules.py`` reads it back, and confirms what it read."""

import json
from collections.abc import Iterable, Sequence
from fractions import Fraction

from xlcverify.model.categorical import Categorical
from xlcverify.model.numeric import Interval, Numeric
from xlcverify.support.text import escaped, literal

MISSING, UNLISTED = "(missing)", "(unlisted)"


def equality(name: str, cell: str | None) -> str:
    return f"{literal(name)} is missing" if cell is None else f"{literal(name)} = {literal(cell)}"


def inequality(feature: Numeric, interval: Interval, excluded: Iterable[Fraction] = ()) -> str:
    name = literal(feature.name)
    lower, upper = feature.write(interval.lower), feature.write(interval.upper)
    below = "<" if interval.upper_open else "<="
    if lower is None:
        text = f"{name} is a number" if upper is None else f"{name} {below} {upper}"
    elif upper is None:
        text = f"{name} {'>' if interval.lower_open else '>='} {lower}"
    elif lower == upper:
        text = f"{name} = {lower}"
    else:
        text = f"{lower} {'<' if interval.lower_open else '<='} {name} {below} {upper}"
    codes = ", ".join(feature.grid.text(code) for code in sorted(excluded) if code in interval)
    return f"{text} (not {codes})" if codes else text


def _member(feature: Categorical, value: str | None) -> str:
    if value is None or value not in feature.weights:
        return MISSING if value is None else UNLISTED
    bare = "," not in value and not value.startswith("(")
    return literal(value) if bare else escaped(json.dumps(value, ensure_ascii=False))


def membership(
    feature: Categorical, kept: Sequence[str | None], barred: Sequence[str | None]
) -> str:
    """By the values that are kept, or if those are many, by the few that are not."""
    if len(kept) == 1 and (kept[0] is None or kept[0] in feature.weights):
        return equality(feature.name, kept[0])
    word, values = ("not in", barred) if len(kept) > 2 * len(barred) + 3 else ("in", kept)
    return f"{literal(feature.name)} {word} {{{', '.join(_member(feature, v) for v in values)}}}"


def any_of(conditions: Sequence[str]) -> str:
    return conditions[0] if len(conditions) == 1 else f"({' or '.join(conditions)})"
