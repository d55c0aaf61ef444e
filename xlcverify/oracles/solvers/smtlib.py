"""The SMT-LIB encodings, specified in ``encodings/``. Every query is meant to be ``unsat``.

Features and categories appear by number only, so no text of the user's reaches a solver.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature
from xlcverify.model.numeric import Interval, Numeric
from xlcverify.oracles.lookup import Cover, codes_in
from xlcverify.oracles.rules import Rule
from xlcverify.support.bit_sets import select
from xlcverify.support.numbers import digits

_CASES = 200

Allowed = Rule | tuple[Rule, ...] | None
"""The values that a lemma is about: those of a rule, of any of several rules, or all."""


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


class _Case(NamedTuple):
    """A part of a feature's domain. ``span`` holds its values of x, unless it is the missing value."""

    when: list[str]
    term: str
    span: Interval | None


def _numeric_cases(feature: Numeric) -> Iterator[_Case]:
    for code, weight in feature.special.items():
        yield _Case(_within(Interval(code, code), ()), numeral(weight), Interval(code, code))
    for piece in feature.pieces:
        term = numeral(piece.offset)
        if piece.weight:
            term = f"(+ (* {numeral(piece.weight)} x) {term})"
        yield _Case(
            _within(piece.interval, codes_in(feature, piece.interval)), term, piece.interval
        )


def _domain(feature: Feature) -> Iterator[_Case]:
    if isinstance(feature, Categorical):
        for code, weight in enumerate([*feature.weights.values(), feature.other]):
            if weight is not None:
                yield _Case(
                    _category(code), numeral(weight), Interval(Fraction(code), Fraction(code))
                )
    else:
        yield from _numeric_cases(feature)
    if feature.missing is not None:
        yield _Case(["missing"], numeral(feature.missing), None)


def _codes(feature: Categorical, rules: Sequence[Rule]) -> set[int]:
    """The numbers of the categories that the rules list. Any unlisted one has the next number."""
    codes = {label: code for code, label in enumerate(feature.weights)}
    labels = (label for rule in rules for label in rule.listed if label is not None)
    return {codes.get(str(label), len(codes)) for label in labels}


def _any_of(alternatives: Iterable[list[str]]) -> str:
    return applied("or", (applied("and", parts, "true") for parts in alternatives), "false")


def _if_missing(rules: Sequence[Rule]) -> list[list[str]]:
    return [["missing"]] if any(rule.allows(None) for rule in rules) else []


def _allowed(feature: Feature, rule: Rule) -> str:
    cases = _if_missing([rule])
    if isinstance(feature, Categorical):
        cases += map(_category, sorted(_codes(feature, [rule])))
    elif rule.interval is not None:
        cases.append(_within(rule.interval, rule.excluded))
    return _any_of(cases)


class _Allowance:
    """What any of some rules allow, stated for one part of the domain at a time.

    An alternative that shares no value with the part cannot hold there, and is left out.
    """

    def __init__(self, feature: Feature, rules: Sequence[Rule]) -> None:
        self._missing = _if_missing(rules)
        self._codes = _codes(feature, rules) if isinstance(feature, Categorical) else set()
        self._rules = rules

    def in_part(self, part: Sequence[_Case]) -> str:
        spans = [case.span for case in part if case.span is not None]
        alternatives = list(self._missing)
        if self._codes:
            codes = (int(span.lower or 0) for span in spans)
            alternatives += [_category(code) for code in codes if code in self._codes]
        else:
            cover = Cover(spans)
            for rule in self._rules:
                if rule.interval is not None and cover.meets(rule.interval):
                    alternatives.append(_within(rule.interval, rule.excluded))
        return _any_of(alternatives)


def lemma(feature: Feature, rule: Allowed, bound: Fraction, *, positive: bool) -> Iterator[str]:
    """Can the term be worse than ``bound`` somewhere in the domain, where the rule allows?

    A large domain is asked about in parts, since one huge disjunction cannot be interrupted.
    """
    allowance = None
    if rule is not None:
        allowance = _Allowance(feature, [rule] if isinstance(rule, Rule) else rule)
    domain = _domain(feature)
    while part := list(islice(domain, _CASES)):
        cases = (f"\n  (and {' '.join(case.when)} (= term {case.term}))" for case in part)
        allowed = "" if allowance is None else f"(assert {allowance.in_part(part)})\n"
        yield (
            "(push 1)\n(declare-const x Real)\n(declare-const missing Bool)\n(declare-const term Real)\n"
            f"(assert {applied('or', cases, 'false')})\n{allowed}"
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
