"""Making a failing case small: fewest features first, then fewest rows, then the shortest text.

Most failures hang on a tie, and nearly any edit breaks a tie. So each edit is tried with the bias
moved to keep the row's score, its lowest score or its highest score where it was, and unmoved.
"""

import json
import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations
from typing import Any

from xlcverify.fuzzing.general_reference import GeneralTruth
from xlcverify.fuzzing.generators import truths_of
from xlcverify.fuzzing.reference import terms_of
from xlcverify.fuzzing.specimen import Cell, Entry, Specimen
from xlcverify.fuzzing.traits import traits_of
from xlcverify.fuzzing.tree_cases import smaller_trees
from xlcverify.fuzzing.truths import truth_of
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import format_number, parse_number

_Edits = Iterator[Specimen]
_OPTIONAL = ("missing_codes", "other", "missing", "special", "inputs", "integer", "closed", "tie")
_FIXED = (
    "format",
    "version",
    "classes",
    "name",
    "kind",
    "inputs",
    "integer",
    "closed",
    "tie",
    "categories",
)
# An edit may leave a model or a row that means nothing, in any of these ways.
_INVALID = (ValueError, LookupError, TypeError, ArithmeticError)


def size_of(specimen: Specimen) -> tuple[int, int, int, str]:
    text = json.dumps([specimen.document, specimen.rows])
    return len(specimen.names), len(specimen.rows), len(text), text


def _totals(specimen: Specimen) -> list[list[Fraction]]:
    """The scores that an edit might keep."""
    if isinstance(truth := truth_of(specimen.document, specimen.rows[0]), GeneralTruth):
        return [truth.scores(truth.own)]
    totals = (sum(getattr(t, key) - t.own for t in truth.terms) for key in ("own", "least", "most"))
    return [[truth.score + total] for total in totals]


def _rebalanced(before: Specimen, after: Specimen) -> _Edits:
    yield after
    bias = after.document["bias"]
    try:
        for old, new in zip(_totals(before), _totals(after), strict=True):
            parts = zip(bias if isinstance(bias, list) else [bias], old, new, strict=True)
            moved = [format_number(parse_number(own) + was - now) for own, was, now in parts]
            yield after.having(bias=moved if isinstance(bias, list) else moved[0])
    except _INVALID:
        return


def _replaced(specimen: Specimen, place: int, entry: Entry, cells: list[Cell]) -> Specimen:
    features = specimen.features
    features[place] = {"name": features[place]["name"]} | entry
    rows = [[*r[:place], c, *r[place + 1 :]] for r, c in zip(specimen.rows, cells, strict=True)]
    return Specimen(specimen.document | {"features": features}, rows)


def _fewer(specimen: Specimen) -> _Edits:
    yield from (Specimen(specimen.document, [row]) for row in specimen.rows)
    width = step = len(specimen.names)
    while step > 1:
        step = (step + 1) // 2
        for start in range(0, width, step):
            yield specimen.keeping([p for p in range(width) if not start <= p < start + step])


def _switch(*terms: Fraction) -> Entry:
    weights = dict(zip("ab", map(format_number, dict.fromkeys(terms)), strict=False))
    return {"kind": "categorical", "weights": weights}


def _switches(specimen: Specimen) -> _Edits:
    """A feature, or two together, as just the row's term and one extreme."""
    if isinstance(truths_of(specimen)[0], GeneralTruth):
        return
    terms, cells = (
        terms_of(specimen.document, specimen.rows[0]),
        list[Cell]("a" * len(specimen.rows)),
    )
    places = range(len(terms))
    for group in (*combinations(places, 2 if len(terms) < 10 else 1), *combinations(places, 1)):
        own = sum((terms[place].own for place in group), Fraction(0))
        for key in ("least", "most"):
            end = sum((getattr(terms[place], key) for place in group), Fraction(0))
            for entry in (_switch(own - end, Fraction(0)), _switch(own, end)):
                merged = _replaced(specimen, group[0], entry, cells)
                yield merged.keeping([place for place in places if place not in group[1:]])


def _rounded(factor: Fraction, weight: Fraction) -> Fraction:
    return Fraction(round(weight * factor))


def _rescaled(specimen: Specimen) -> _Edits:
    if weights := [weight for weight in specimen.weights() if weight]:
        largest = max(abs(weight) for weight in weights)
        for top in (1, 2, 3, 4, 6, 10, 30, 100):
            yield specimen.reweighted(partial(_rounded, top / largest))
        unit = Fraction(
            math.gcd(*(w.numerator for w in weights)), math.lcm(*(w.denominator for w in weights))
        )
        yield specimen.reweighted(lambda weight: weight / unit)


def _renamed(specimen: Specimen) -> _Edits:
    if not specimen.document.keys().isdisjoint(["trees", "joint", "exclude"]):
        return
    letters = len(specimen.names) <= 26
    yield specimen.having(
        features=[
            entry | {"name": chr(ord("a") + place) if letters else f"f{place}"}
            for place, entry in enumerate(specimen.features)
        ]
    )


def _simpler_numbers(text: str) -> Iterator[str]:
    number = parse_number(text)
    whole = map(Fraction, (0, 1, -1, int(number), int(number / 2), int(number) - 1))
    return map(format_number, dict.fromkeys([*whole, number.limit_denominator(10)]))


def simpler_values(value: Any) -> Iterator[Any]:
    """The JSON value with one key or item dropped, or one number made simpler."""
    if isinstance(value, dict) and "yes" not in value:
        is_table = value.keys().isdisjoint(("kind", "format", "lower", "nodes"))
        for key in value:
            if is_table or key in _OPTIONAL:
                yield {k: v for k, v in value.items() if k != key}
            if is_table or key not in _FIXED:
                yield from (value | {key: item} for item in simpler_values(value[key]))
        for place in range(len(value.get("edges", ())) if value.get("kind") == "binned" else 0):
            for weight in (place, place + 1):
                edges, weights = list(value["edges"]), list(value["weights"])
                del edges[place], weights[weight]
                yield value | {"edges": edges, "weights": weights}
    elif isinstance(value, list):
        for place, item in enumerate(value):
            if isinstance(item, dict) and "name" not in item:
                yield value[:place] + value[place + 1 :]
            yield from ([*value[:place], s, *value[place + 1 :]] for s in simpler_values(item))
    elif isinstance(value, str):
        yield from _simpler_numbers(value)


def _simpler(specimen: Specimen) -> _Edits:
    """Formulas and exclusions hold names, so they are only dropped whole."""
    ties = {key: specimen.document[key] for key in ("joint", "exclude") if key in specimen.document}
    for key, entries in ties.items():
        for place in range(len(entries)):
            yield specimen.having(**{key: entries[:place] + entries[place + 1 :]})
    rest = {key: value for key, value in specimen.document.items() if key not in ties}
    yield from (Specimen(document | ties, specimen.rows) for document in simpler_values(rest))


def shrink(
    specimen: Specimen, fails: Callable[[Specimen], bool], traits: frozenset[str], budget: Budget
) -> Specimen:
    """A smaller case that still ``fails`` and keeps within the traits, or this one."""
    seen: set[str] = set()

    def is_better(candidate: Specimen) -> bool:
        if (size := size_of(candidate)) >= size_of(specimen) or size[-1] in seen:
            return False
        seen.add(size[-1])
        try:
            candidate.require_valid()
            if not traits_of(candidate, truths_of(candidate)) <= traits:
                return False
        except _INVALID:
            return False
        return fails(candidate)

    def candidates(edit: Callable[[Specimen], _Edits], current: Specimen) -> _Edits:
        for edited in edit(current):
            if budget.remaining() <= 0:
                return
            yield from [edited] if edit is _rescaled else _rebalanced(current, edited)

    while True:
        before = specimen
        for edit in (_fewer, smaller_trees, _renamed, _switches, _rescaled, _simpler):
            while better := next(filter(is_better, candidates(edit, specimen)), None):
                specimen = better
        if specimen is before:
            return specimen
