"""The SMT-LIB encodings, specified in ``encodings/``. Every query is meant to be ``unsat``.

Features and categories appear by number only, so no text of the user's reaches a solver.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature
from xlcverify.model.numbers import digits
from xlcverify.model.numeric import Interval, Numeric
from xlcverify.model.sets import select
from xlcverify.oracles.rules import Rule

_CASES = 200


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


def _within(interval: Interval, excluded: Iterable[Fraction]) -> list[str]:
    parts = ["(not missing)"]
    if interval.lower is not None:
        parts.append(f"({'>' if interval.lower_open else '>='} x {numeral(interval.lower)})")
    if interval.upper is not None:
        parts.append(f"({'<' if interval.upper_open else '<='} x {numeral(interval.upper)})")
    return parts + [f"(distinct x {numeral(code)})" for code in excluded]


def _category(code: int) -> list[str]:
    return ["(not missing)", f"(= x {code})"]


def _numeric_cases(feature: Numeric) -> list[tuple[list[str], str]]:
    cases = [(_within(Interval(c, c), ()), numeral(w)) for c, w in feature.special.items()]
    for piece in feature.pieces:
        inside = [code for code in feature.special if code in piece.interval]
        term = numeral(piece.offset)
        if piece.weight:
            term = f"(+ (* {numeral(piece.weight)} x) {term})"
        cases.append((_within(piece.interval, inside), term))
    return cases


def _domain(feature: Feature) -> list[str]:
    if isinstance(feature, Categorical):
        weights = [*feature.weights.values(), feature.other]
        cases = [(_category(code), numeral(w)) for code, w in enumerate(weights) if w is not None]
    else:
        cases = _numeric_cases(feature)
    if feature.missing is not None:
        cases.append((["missing"], numeral(feature.missing)))
    return [f"\n  (and {' '.join(when)} (= term {term}))" for when, term in cases]


def _allowed(feature: Feature, rule: Rule) -> str:
    cases = [["missing"]] if None in rule.listed else []
    if isinstance(feature, Categorical):
        codes = {label: code for code, label in enumerate(feature.weights)}
        cases += [_category(codes.get(str(v), len(codes))) for v in rule.listed if v is not None]
    elif rule.interval is not None:
        cases.append(_within(rule.interval, rule.excluded))
    return applied("or", (applied("and", case, "true") for case in cases), "false")


def lemma(feature: Feature, rule: Rule | None, bound: Fraction, *, positive: bool) -> Iterator[str]:
    """Can the term be worse than ``bound`` somewhere in the domain, where the rule allows?

    A large domain is asked about in parts, since one huge disjunction cannot be interrupted.
    """
    cases = _domain(feature)
    allowed = "" if rule is None else f"(assert {_allowed(feature, rule)})\n"
    for start in range(0, len(cases), _CASES):
        yield (
            "(push 1)\n(declare-const x Real)\n(declare-const missing Bool)\n(declare-const term Real)\n"
            f"(assert {applied('or', cases[start : start + _CASES], 'false')})\n{allowed}"
            f"(assert ({'<' if positive else '>'} term {numeral(bound)}))\n(check-sat)\n(pop 1)\n"
        )


def strays(feature: Feature, rule: Rule, cell: Rule) -> str:
    """Does the rule allow a value outside the cell?"""
    return (
        "(push 1)\n(declare-const x Real)\n(declare-const missing Bool)\n"
        f"(assert {_allowed(feature, rule)})\n(assert (not {_allowed(feature, cell)}))\n"
        "(check-sat)\n(pop 1)\n"
    )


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
