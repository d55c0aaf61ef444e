"""The SMT-LIB queries on sums of terms, specified in ``encodings/``. Each is meant to be ``unsat``.

Features and categories appear by number only, so no text of the user's reaches a solver.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction

from xlcverify.support.bit_sets import select
from xlcverify.support.numbers import digits


def numeral(value: Fraction | int) -> str:
    numerator, denominator = value.as_integer_ratio()
    text = digits(abs(numerator))
    if denominator != 1:
        text = f"(/ {text} {digits(denominator)})"
    return f"(- {text})" if numerator < 0 else text


def applied(operator: str, operands: Iterable[str], empty: str) -> str:
    operands = list(operands)
    if len(operands) < 2:
        return operands[0] if operands else empty
    return f"({operator} {' '.join(operands)})"


class Entailment:
    """Can the prediction change while a set of features keeps to its conditions?

    The numbers are terms, all scaled alike and signed so that more favours the prediction.
    ``floors`` hold everywhere and ``fixed`` under the conditions; both are proved by lemmas.
    """

    def __init__(
        self, bias: int, floors: Sequence[int], fixed: Sequence[int], *, wins_ties: bool
    ) -> None:
        self._selectors = [f"s{i}" for i in range(len(floors))]
        lines = [
            f"(declare-const t{i} Real) (declare-const s{i} Bool) (assert (>= t{i} {numeral(floor)}))"
            f" (assert (=> s{i} (>= t{i} {numeral(own)})))\n"
            for i, (floor, own) in enumerate(zip(floors, fixed, strict=True))
        ]
        terms = " ".join(f"t{i}" for i in range(len(floors)))
        flipped = f"(assert ({'<' if wins_ties else '<='} (+ {numeral(bias)} {terms}) 0))\n"
        self.setup = "".join(lines) + flipped

    def query(self, mask: int) -> str:
        if not mask:
            return "(check-sat)\n"
        return f"(check-sat-assuming ({' '.join(select(self._selectors, mask))}))\n"


def _times(count: int, term: str) -> str:
    return term if count == 1 else f"(* {count} {term})"


def flips_in_sum(bias: int, bounds: Iterable[int], *, wins_ties: bool) -> str:
    """The query of ``Entailment`` for one set, with one variable for the sum of all the terms.

    Each term is at least its bound. In a wide model, a variable for each would take seconds.
    """
    flipped = "<" if wins_ties else "<="
    return (
        f"(push 1)\n(declare-const terms Real) (assert (>= terms {_sum_of(bounds)}))\n"
        f"(assert ({flipped} (+ {numeral(bias)} terms) 0))\n(check-sat)\n(pop 1)\n"
    )


def too_few(start: int, changes: Sequence[int], most: int, *, strictly: bool) -> str:
    """Can ``start`` plus at most ``most`` of the changes reach 0 (or, if strictly, pass it)?

    For any price p >= 0, choosing change c brings at most p + max(0, c - p). Those excesses are
    constants, which spares the simplex method a pivot per feature: with selectors in [0, 1], 784
    features took 11 s. At the price used, nothing is lost.
    """
    most = min(most, len(changes))
    price = numeral(max(0, sorted(changes, reverse=True)[min(most, len(changes) - 1)]))
    excesses = "".join(
        "\n  " + _times(count, f"(ite (> {change} price) (- {change} price) 0)")
        for change, count in Counter(map(numeral, changes)).items()
    )
    reached = f"(+ {numeral(start)} (* price size){excesses})"
    return (
        f"(declare-const size Real) (assert (<= size {most}))\n"
        f"(assert (let ((price {price})) ({'>' if strictly else '>='} {reached} 0)))\n(check-sat)\n"
    )


def _sum_of(numbers: Iterable[int]) -> str:
    parts = (_times(count, numeral(number)) for number, count in Counter(numbers).items())
    return f"(+ 0 {' '.join(parts)})"


def threshold(
    bias: int,
    floors: Sequence[int],
    own: Sequence[int],
    need: int,
    *,
    of_fixed: bool,
    wins_ties: bool,
) -> list[str]:
    """Two queries on any set, whose ``gaps`` are its features' own terms less their floors: a whole number.

    If it is a set ``of_fixed`` features, it keeps the prediction everywhere when its gaps reach the need,
    and otherwise its witness flips. For a set of released features it is the other way round.
    """
    worst = f"(+ {_sum_of(floors)} gaps)" if of_fixed else f"(- {_sum_of(own)} gaps)"
    flips = f"({'<' if wins_ties else '<='} (+ {numeral(bias)} terms) 0)"
    reaches, falls_short = f"(>= gaps {numeral(need)})", f"(<= gaps {numeral(need - 1)})"
    safe, unsafe = (reaches, falls_short) if of_fixed else (falls_short, reaches)
    return [
        f"(push 1)\n(declare-const gaps Real) (declare-const terms Real)\n{assertions}\n(check-sat)\n(pop 1)\n"
        for assertions in (
            f"(assert {safe}) (assert (>= terms {worst})) (assert {flips})",
            f"(assert {unsafe}) (assert (= terms {worst})) (assert (not {flips}))",
        )
    ]
