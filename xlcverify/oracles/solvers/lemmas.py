"""The SMT-LIB queries on one feature at a time, specified in ``encodings/``. Each is meant to be ``unsat``.

A feature is a real ``x``, a Boolean ``missing`` and a real ``term``. A category is its number.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import singledispatch
from itertools import islice
from typing import NamedTuple

from xlcverify.oracles.meaning.categorical import Categorical
from xlcverify.oracles.meaning.curves.feature import Curved
from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.intervals import Cover, Interval, just
from xlcverify.oracles.meaning.numeric import Numeric, Straight
from xlcverify.oracles.meaning.values import Rule
from xlcverify.oracles.solvers.smtlib import applied, numeral

_CASES = 200

Allowed = Rule | tuple[Rule, ...] | None
"""The values that a lemma is about: those of a rule, of any of several rules, or all."""


def _within(interval: Interval, excluded: Iterable[Fraction]) -> list[str]:
    parts = ["(not missing)"]
    if interval.lower is not None:
        parts.append(f"({'>' if interval.lower_open else '>='} x {numeral(interval.lower)})")
    if interval.upper is not None:
        parts.append(f"({'<' if interval.upper_open else '<='} x {numeral(interval.upper)})")
    return parts + [f"(distinct x {numeral(code)})" for code in excluded]


def _category(number: int) -> list[str]:
    return ["(not missing)", f"(= x {number})"]


class _Case(NamedTuple):
    """A part of a feature's domain, and what holds of the term there.

    ``span`` holds its values of x, unless it is the missing value.
    """

    when: list[str]
    term: str
    span: Interval | None


def _is(term: Fraction) -> str:
    return f"(= term {numeral(term)})"


@singledispatch
def _cases(feature: Feature, rules: Sequence[Rule] | None) -> Iterator[_Case]:
    """The feature's domain but for the missing value, or at least what any rules allow of it."""
    raise NotImplementedError


@_cases.register
def _categorical_cases(feature: Categorical, rules: Sequence[Rule] | None) -> Iterator[_Case]:
    for number, weight in enumerate([*feature.weights.values(), feature.other]):
        if weight is not None:
            yield _Case(_category(number), _is(weight), just(Fraction(number)))


def _code_cases(feature: Numeric) -> Iterator[_Case]:
    for code, weight in feature.special.items():
        yield _Case(_within(just(code), ()), _is(weight), just(code))


@_cases.register
def _straight_cases(feature: Straight, rules: Sequence[Rule] | None) -> Iterator[_Case]:
    yield from _code_cases(feature)
    for place, interval in enumerate(feature.intervals):
        line = feature.line(place)
        term = numeral(line.offset)
        if line.weight:
            term = f"(+ (* {numeral(line.weight)} x) {term})"
        yield _Case(_within(interval, feature.codes_in(interval)), f"(= term {term})", interval)


@_cases.register
def _curved_cases(feature: Curved, rules: Sequence[Rule] | None) -> Iterator[_Case]:
    """Where a curve is proved monotone, its term lies between those at the two ends."""
    yield from _code_cases(feature)
    parts = feature.intervals
    if rules is not None:
        parts = [part for rule in rules for part in feature.parts_under(rule)]
    for part in parts:
        least, most = map(numeral, sorted(map(feature.term, part.ends())))
        yield _Case(_within(part, feature.codes_in(part)), f"(<= {least} term {most})", part)


def _domain(feature: Feature, rules: Sequence[Rule] | None) -> Iterator[_Case]:
    yield from _cases(feature, rules)
    if feature.missing is not None:
        yield _Case(["missing"], _is(feature.missing), None)


def _category_numbers(feature: Feature, rules: Sequence[Rule]) -> set[int]:
    """Those of the categories that the rules list. Any unlisted one has the next number."""
    if not isinstance(feature, Categorical):
        return set()
    numbers = {label: number for number, label in enumerate(feature.weights)}
    labels = (label for rule in rules for label in rule.listed if label is not None)
    return {numbers.get(str(label), len(numbers)) for label in labels}


def _any_of(alternatives: Iterable[list[str]]) -> str:
    return applied("or", (applied("and", parts, "true") for parts in alternatives), "false")


def _if_missing(rules: Sequence[Rule]) -> list[list[str]]:
    return [["missing"]] if any(rule.allows(None) for rule in rules) else []


def _allowed(feature: Feature, rule: Rule) -> str:
    alternatives = _if_missing([rule])
    alternatives += map(_category, sorted(_category_numbers(feature, [rule])))
    if rule.interval is not None:
        alternatives.append(_within(rule.interval, rule.excluded))
    return _any_of(alternatives)


class _Allowance:
    """What any of some rules allow, stated for one part of the domain at a time.

    An alternative that shares no value with the part cannot hold there, and is left out.
    """

    def __init__(self, feature: Feature, rules: Sequence[Rule]) -> None:
        self._missing = _if_missing(rules)
        self._categories = _category_numbers(feature, rules)
        self._rules = rules

    def in_part(self, part: Sequence[_Case]) -> str:
        spans = [case.span for case in part if case.span is not None]
        alternatives = list(self._missing)
        if self._categories:
            numbers = (int(span.lower or 0) for span in spans)
            alternatives += [_category(number) for number in numbers if number in self._categories]
        else:
            cover = Cover(spans)
            for rule in self._rules:
                if rule.interval is not None and cover.meets(rule.interval):
                    alternatives.append(_within(rule.interval, rule.excluded))
        return _any_of(alternatives)


def lemma(
    feature: Feature, rule: Allowed, bound: Fraction, *, positive: bool, or_equal: bool = False
) -> Iterator[str]:
    """Can the term be worse than ``bound``, ``or_equal`` to it, somewhere that the rule allows?

    A large domain is asked about in parts, since one huge disjunction cannot be interrupted.
    """
    rules = [rule] if isinstance(rule, Rule) else rule
    allowance = None if rules is None else _Allowance(feature, rules)
    worse = ("<" if positive else ">") + ("=" if or_equal else "")
    domain = _domain(feature, rules)
    while part := list(islice(domain, _CASES)):
        cases = (f"\n  (and {' '.join(case.when)} {case.term})" for case in part)
        allowed = "" if allowance is None else f"(assert {allowance.in_part(part)})\n"
        yield (
            "(push 1)\n(declare-const x Real)\n(declare-const missing Bool)\n(declare-const term Real)\n"
            f"(assert {applied('or', cases, 'false')})\n{allowed}"
            f"(assert ({worse} term {numeral(bound)}))\n(check-sat)\n(pop 1)\n"
        )


def outside_stretches(
    feature: Straight, rule: Rule | None, ends: Mapping[int, Sequence[Fraction]]
) -> str:
    """Does the rule allow a number of the domain that is not between the ``ends`` for its interval?

    They are by the interval's place. Where the term is flat, any one stands for the whole interval.
    """
    outside = []
    for place, interval in enumerate(feature.intervals):
        if place not in ends:
            outside.append(_within(interval, ()))
        elif not feature.is_flat:
            least, most = numeral(min(ends[place])), numeral(max(ends[place]))
            outside.append([*_within(interval, ()), f"(not (<= {least} x {most}))"])
    allowed = "" if rule is None else f"(assert {_allowed(feature, rule)})\n"
    return (
        "(push 1)\n(declare-const x Real)\n(declare-const missing Bool)\n"
        f"(assert {_any_of(outside)})\n{allowed}(check-sat)\n(pop 1)\n"
    )


def _on_grid(feature: Feature, rule: Rule) -> Rule:
    """Z3 reasons over the reals, and would find a value between x <= 4 and x < 5 for an integer."""
    if not isinstance(feature, Numeric) or rule.interval is None:
        return rule
    return Rule(rule.listed, feature.grid.closed(rule.interval), rule.excluded)


def strays(feature: Feature, rule: Rule, cell: Rule) -> str:
    """Does the rule allow a value outside the cell?"""
    in_rule = _allowed(feature, _on_grid(feature, rule))
    in_cell = _allowed(feature, _on_grid(feature, cell))
    return (
        "(push 1)\n(declare-const x Real)\n(declare-const missing Bool)\n"
        f"(assert {in_rule})\n(assert (not {in_cell}))\n(check-sat)\n(pop 1)\n"
    )
