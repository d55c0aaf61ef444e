"""The SMT-LIB queries on sums of terms, specified in ``encodings/``. Each is meant to be ``unsat``.

Features and categories appear by number only, so no text of the user's reaches a solver.
"""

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


def too_few(start: int, changes: Sequence[int], most: int, *, strictly: bool) -> str:
    """Can ``start`` plus at most ``most`` of the changes reach 0 (or, if strictly, pass it)?

    For any price p >= 0, choosing change c brings at most p + max(0, c - p). Bounding each
    excess apart spares the simplex method a pivot per feature: with selectors in [0, 1], 784
    features took 11 s, and this takes 0.04 s. At the price used, nothing is lost.
    """
    most = min(most, len(changes))
    price = numeral(max(0, sorted(changes, reverse=True)[min(most, len(changes) - 1)]))
    lines = [
        f"(declare-const e{i} Real) (assert (>= e{i} (ite (> {c} {price}) (- {price} {c}) 0)))\n"
        for i, c in enumerate(map(numeral, changes))
    ]
    excesses = " ".join(f"e{i}" for i in range(len(changes)))
    # One sum, not a long subtraction: Z3 nests that, in quadratic time and past interrupts.
    reached = f"(- (+ {numeral(start)} (* {price} size)) (+ 0 {excesses}))"
    return (
        "".join(lines) + f"(declare-const size Real) (assert (<= size {most}))\n"
        f"(assert ({'>' if strictly else '>='} {reached} 0))\n(check-sat)\n"
    )
