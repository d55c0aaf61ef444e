"""The engine's gaps and changes for a row with trees, or with several rivals."""

from contextlib import suppress
from fractions import Fraction

from xlcverify.claims.constraints import Constraints
from xlcverify.claims.statements import Action
from xlcverify.engine.blocks.actions import Changes
from xlcverify.engine.blocks.ranking import gaps_alone
from xlcverify.engine.multiclass.actions import find_action
from xlcverify.engine.multiclass.contests import Contest, PlainContest
from xlcverify.engine.multiclass.ranking import gaps_to_nearest
from xlcverify.engine.trees.actions import TreeChanges
from xlcverify.engine.trees.ranking import gaps_in_trees
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.tasks.case import Case


def gaps_against_rivals(case: Case) -> list[Fraction]:
    if case.forest is not None:
        each = case.forest.each_versus
        return gaps_to_nearest([own.lead for own in each], [*map(gaps_in_trees, each)])
    rows = case.block_rows
    return gaps_to_nearest([row.lead for row in rows], [*map(gaps_alone, rows)])


def _contests(case: Case, constraints: Constraints, budget: Budget) -> list[Contest]:
    if case.has_blocks:
        return [Changes(row, constraints, budget) for row in case.block_rows]
    return [PlainContest(own.row, constraints, budget) for own in case.block_rows]


def action_against_rivals(case: Case, constraints: Constraints, budget: Budget) -> Action:
    """Raises OutOfBudgetError."""
    if case.forest is None:
        return find_action(case.row, _contests(case, constraints, budget), budget)
    return TreeChanges(case.row, case.forest, constraints, budget).action()


def cases_against_change(
    case: Case, constraints: Constraints, outcome: str
) -> dict[str, list[int]]:
    """For a bundle of trees, the case splits of an outcome that is no change. They were mostly kept."""
    if case.forest is not None and outcome in ("impossible", "borderline"):
        with suppress(OutOfBudgetError):
            changes = TreeChanges(case.row, case.forest, constraints, case.budget)
            return changes.cases_against_change(is_borderline=outcome == "borderline")
    return {}
