"""Models that a grid finds hard, whose precision with no feature fixed is still known.

Each has one feature of many values, which may be a curve over the reals, and up to two dozen switches.
The switches have two weights between them, so that they have few sums.
"""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.fuzzing.reference import BinaryTruth, Entry, Term
from xlcverify.fuzzing.specimen import header

_TERM_ROUNDING = Fraction(1, 10**20)
_WEIGHTS = ("1", "-1", "0.5", "0.3", "-0.07", "0.0123", "1/3", "2.000001")


class _RealCurve(NamedTuple):
    """``length_below`` is that of the x at which the formula is below a level."""

    formula: str
    lower: int
    upper: int
    length_below: Callable[[Fraction], Fraction]


def _clipped(value: Fraction, least: Fraction | int, most: Fraction | int) -> Fraction:
    return Fraction(min(max(value, least), most))


_REAL_CURVES = (
    _RealCurve("sqrt(x)", 0, 9, lambda level: _clipped(level, 0, 3) ** 2),
    _RealCurve("4 / x", 1, 8, lambda level: 8 - 4 / _clipped(level, Fraction(1, 2), 4)),
    _RealCurve("sqrt(x**2)", -1, 3, lambda level: _clipped(level, 0, 1) + _clipped(level, 0, 3)),
)


class WideCase(NamedTuple):
    """The precision is from ``lower`` to ``upper``, which differ only by the rounding of a curve's terms.

    ``table`` has the cells of each feature with their counts, or is None for the uniform distribution.
    """

    document: Entry
    cells: list[str]
    table: list[Counter[str]] | None
    lower: Fraction
    upper: Fraction


def _whole_feature(draw: random.Random) -> Entry:
    entry: Entry = {"name": "wide", "integer": True, "special": {"3": draw.choice(_WEIGHTS)}}
    if draw.randrange(2):
        upper = draw.choice([5, 40, 700])
        weight = Fraction(draw.choice(_WEIGHTS)) * 3 / upper
        return entry | {"kind": "real", "lower": "0", "upper": str(upper), "weight": str(weight)}
    formula = draw.choice(["sqrt(x)", "((x - 11.5) / 9)**2", "log(x + 1)"])
    piece = {"lower": "0", "upper": "30", "offset": "0", "weights": {formula: "1"}}
    return entry | {"kind": "curved", "pieces": [piece]}


def _curve_feature(curve: _RealCurve) -> Entry:
    ends = {"lower": str(curve.lower), "upper": str(curve.upper)}
    piece = ends | {"offset": "0", "weights": {curve.formula: "1"}}
    return {"name": "wide", "kind": "curved", "inputs": "float64", "pieces": [piece]}


def _chances(entry: Entry, counts: Counter[str] | None) -> Counter[Fraction]:
    """Of each term of a discrete feature, in proportion."""
    term = Term(entry, "decimal", "1")
    chances: Counter[Fraction] = Counter()
    if counts is None:
        chances.update({value: int(times) for value, _, times in term.uniform})
    else:
        for cell, times in counts.items():
            chances[term.at(cell)] += times
    return chances


def _sums(bias: Fraction, terms: list[Counter[Fraction]]) -> Counter[Fraction]:
    sums = Counter({bias: 1})
    for chances in terms:
        grown: Counter[Fraction] = Counter()
        for total, ways in sums.items():
            for term, times in chances.items():
                grown[total + term] += ways * times
        sums = grown
    return sums


def _switches(draw: random.Random) -> list[Entry]:
    weights = [draw.choice(_WEIGHTS)] * draw.choice([0, 1, 3, 22])
    weights += [draw.choice(_WEIGHTS)] * draw.randint(0, 2)
    return [
        {"name": f"s{place}", "kind": "categorical", "weights": {"0": "0", "1": weight}}
        for place, weight in enumerate(weights)
    ]


def _beside_a_real_curve(draw: random.Random, switches: list[Entry], bias: Fraction) -> WideCase:
    curve = draw.choice(_REAL_CURVES)
    document = header(version=3, bias=str(bias), features=[_curve_feature(curve), *switches])
    sums = _sums(bias, [_chances(switch, None) for switch in switches])

    def negative(error: Fraction) -> Fraction:
        lengths = (ways * curve.length_below(error - total) for total, ways in sums.items())
        return sum(lengths, Fraction(0)) / (sums.total() * (curve.upper - curve.lower))

    lower, upper = negative(-_TERM_ROUNDING), negative(_TERM_ROUNDING)
    own_term = 4 if curve.formula == "4 / x" else 1
    if bias + own_term > 0:  # The row has x at 1, and every switch off.
        lower, upper = 1 - upper, 1 - lower
    return WideCase(document, ["1", *["0"] * len(switches)], None, lower, upper)


def wide_case(draw: random.Random) -> WideCase:
    switches = _switches(draw)
    middle = sum((Fraction(switch["weights"]["1"]) for switch in switches), Fraction(0)) / 2
    bias = -middle - Fraction(draw.randint(0, 6), 2)
    if draw.randrange(3) == 0:
        return _beside_a_real_curve(draw, switches, bias)

    features = [_whole_feature(draw), *switches]
    tie = draw.choice(["negative", "positive"])
    document = header(version=3, bias=str(bias), features=features, tie=tie)
    cells = ["1", *["0"] * len(switches)]
    table = None
    if draw.randrange(2):
        table = [Counter(draw.choices("012345", k=7))]
        table += [
            Counter({"0": ons, "1": 7 - ons}) for ons in draw.choices([1, 3], k=len(switches))
        ]
    counts: Sequence[Counter[str] | None] = table or [None for _ in features]
    sums = _sums(bias, [_chances(*pair) for pair in zip(features, counts, strict=True)][::-1])
    positive = sum(
        ways for total, ways in sums.items() if total > 0 or (total == 0 and tie == "positive")
    )
    precision = Fraction(positive, sums.total())
    if not BinaryTruth(document, cells).positive:
        precision = 1 - precision
    return WideCase(document, cells, table, precision, precision)
