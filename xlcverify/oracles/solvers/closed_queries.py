"""The SMT-LIB formulas that have no variables, specified in ``encodings/``. Each is meant to be false.

A sum is least where each of its terms is, so these ask about that one point, and Z3 has only to
calculate. That is several times as fast as the queries of ``smtlib``, which are put when one of
these is true. The numbers are as in ``smtlib.Entailment``. ``write`` gives each one's text, which is
its numeral or the name of a constant.
"""

from collections.abc import Callable, Iterable, Sequence

from xlcverify.oracles.solvers.smtlib import applied, numeral
from xlcverify.support.bit_sets import select

Writer = Callable[[int], str]
Formula = Callable[[Writer], str]


def asked(formulas: Iterable[str]) -> str:
    """The query that is ``unsat`` only if each of the formulas is false."""
    return f"(assert {applied('or', formulas, 'false')})\n(check-sat)\n"


def _sum(operands: Iterable[str]) -> str:
    return applied("+", operands, "0")


def flips_at(bias: int, bounds: Iterable[int], write: Writer = numeral, *, wins_ties: bool) -> str:
    """Does the prediction change with every term at its bound?"""
    lead = _sum(map(write, [bias, *bounds]))
    return f"({'<' if wins_ties else '<='} {lead} 0)"


def any_flips(
    bias: int,
    floors: Sequence[int],
    fixed: Sequence[int],
    sets: Iterable[int],
    write: Writer = numeral,
    *,
    wins_ties: bool,
) -> str:
    """The same for any of the sets, each of which lifts its features from their floors."""
    gaps = [write(own - floor) for own, floor in zip(fixed, floors, strict=True)]
    lacking = f"(- {_sum(map(write, [bias, *floors]))})"
    short_of = "<" if wins_ties else "<="
    cases = [f"({short_of} {_sum(select(gaps, mask))} lacking)" for mask in sets]
    return f"(let ((lacking {lacking}))\n  {applied('or', cases, 'false')})"


def largest_reach(
    start: int, changes: Sequence[int], most: int, write: Writer = numeral, *, strictly: bool
) -> str:
    """The question of ``smtlib.too_few``, put to the ``most`` largest changes.

    It is false only if they are in order, none is negative, and those still fall short.
    """
    descending = list(map(write, sorted(changes, reverse=True)))
    in_order = f"(>= {' '.join(descending)} 0)" if descending else "true"
    total = _sum([write(start), *descending[:most]])
    return f"(=> {in_order} ({'>' if strictly else '>='} {total} 0))"
