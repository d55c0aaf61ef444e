"""Enumerating AXps and CXps by their duality, with PySAT.

Variable i + 1 says that feature i is fixed. A known AXp rules out the assignments that fix all
of it, and a known CXp those that release all of it. An assignment that is left is either
sufficient, and shrinks to a new AXp, or not, and its free features shrink to a new CXp. When
none is left, both lists are complete.

Source: Liffiton, Previti, Malik and Marques-Silva's MARCO, as Algorithm 1 of Yu, Ignatiev and
Stuckey, "On Formal Feature Attribution and Its Approximation", applies it to explanations.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from xlcverify.claims.statements import Kind
from xlcverify.support.bit_sets import mask_of, members, select
from xlcverify.support.budget import Budget, OutOfBudgetError

_SLICE_PROPAGATIONS = 20_000
_CUBE_CLAUSES = 1_500


def clauses(width: int, axps: Iterable[int], cxps: Iterable[int]) -> Iterator[list[int]]:
    """The map formula, as DIMACS clauses."""
    released, fixed = range(-1, -width - 1, -1), range(1, width + 1)
    return chain((list(select(released, s)) for s in axps), (list(select(fixed, s)) for s in cxps))


def _solver(formula: Iterable[list[int]], budget: Budget, *, with_proof: bool = False) -> Any:
    from pysat.solvers import Glucose4

    solver = Glucose4(with_proof=with_proof)
    for number, clause in enumerate(formula):
        solver.add_clause(clause)
        if number % 1024 == 1023:
            budget.check()
    return solver


def _satisfiable(solver: Any, budget: Budget) -> bool:
    """Solve in short slices, so that Python sees the deadline and Ctrl-C between them.

    ``expect_interrupt`` keeps PySAT from installing its own SIGINT handler, which would turn
    Ctrl-C into a solver error.
    """
    while True:
        budget.check()
        solver.prop_budget(_SLICE_PROPAGATIONS)
        if (answer := solver.solve_limited(expect_interrupt=True)) is not None:
            return bool(answer)


def covers(order: Sequence[int], axps: Sequence[int], cxps: Sequence[int], budget: Budget) -> bool:
    """True if the map formula is unsatisfiable. False decides nothing.

    One call is quadratic: 360,000 clauses took 30 s. So this splits into cases on the features
    in ``order``, and gives each case half of the clauses. Leaving clauses out cannot make a
    case unsatisfiable, so any order is sound; with the heaviest features first, complete lists
    keep what each case needs.
    """
    cases: list[tuple[list[int], Sequence[int], Sequence[int]]] = [([], axps, cxps)]
    while cases:
        budget.check()
        cube, axps, cxps = cases.pop()
        if len(axps) + len(cxps) > _CUBE_CLAUSES and len(cube) < len(order):
            variable, bit = order[len(cube)] + 1, 1 << order[len(cube)]
            cases.append(
                ([*cube, variable], [s for s in axps if s & bit], [s for s in cxps if not s & bit])
            )
            cases.append(
                ([*cube, -variable], [s for s in axps if not s & bit], [s for s in cxps if s & bit])
            )
            continue
        formula = chain(([literal] for literal in cube), clauses(len(order), axps, cxps))
        with _solver(formula, budget) as solver:
            if _satisfiable(solver, budget):
                return False
    return True


def refutation(formula: Iterable[list[int]], budget: Budget) -> list[str]:
    """A DRUP proof of the whole formula, without deletions. The solver may omit the last, empty clause."""
    with _solver(formula, budget, with_proof=True) as solver:
        if _satisfiable(solver, budget):
            raise OutOfBudgetError("the lists are not complete")
        return [*(line for line in solver.get_proof() or () if line[0] not in "d0"), "0"]


def small_hitting_sets(width: int, most: int, duals: list[int], budget: Budget) -> Iterator[int]:
    """Sets of at most ``most`` features that meet all the ``duals``, to which the caller adds one each time."""
    from pysat.card import CardEnc

    if most < 0:
        return
    variables = list(range(1, width + 1))
    with _solver(CardEnc.atmost(variables, min(most, width)).clauses, budget) as solver:
        while _satisfiable(solver, budget):
            yield mask_of(literal - 1 for literal in solver.get_model() if 0 < literal <= width)
            solver.add_clause(list(select(variables, duals[-1])))


def _shrunk(mask: int, holds: Callable[[int], bool], budget: Budget) -> int:
    for index in members(mask):
        budget.check()
        if holds(mask ^ 1 << index):
            mask ^= 1 << index
    return mask


def explanations(
    width: int,
    sufficient: Callable[[int], bool],
    budget: Budget,
    *,
    axps: Iterable[int] = (),
    cxps: Iterable[int] = (),
) -> Iterator[tuple[Kind, int]]:
    """Every AXp and CXp that is not among the seeds, which must be true explanations.

    The solver is asked to release as little as it can. That aims at CXps, and makes AXps turn up
    early and varied, which is what an approximation of FFA wants.
    """
    everything = (1 << width) - 1
    with _solver(clauses(width, axps, cxps), budget) as solver:
        while True:
            solver.set_phases(range(1, width + 1))
            if not _satisfiable(solver, budget):
                return
            # The model stops at the last variable that the solver has seen; later ones are fixed.
            released = mask_of(-literal - 1 for literal in solver.get_model() if literal < 0)
            if sufficient(everything ^ released):
                found = _shrunk(everything ^ released, sufficient, budget)
                solver.add_clause(next(clauses(width, [found], [])))
                yield "axp", found
            else:
                found = _shrunk(released, lambda s: not sufficient(everything ^ s), budget)
                solver.add_clause(next(clauses(width, [], [found])))
                yield "cxp", found
