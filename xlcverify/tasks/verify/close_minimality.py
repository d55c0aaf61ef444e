"""The warning that a counterfactual is minimal by no more than the float model's rounding error.

Fewer changes do not alter the exact model's prediction, but may alter the original estimator's.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from xlcverify.claims.statements import Minimality
from xlcverify.model.classifier import Value
from xlcverify.model.float_widths import lead_at
from xlcverify.support.bit_sets import mask_of, members
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.tasks.case import Case

_MOST_SETS_TRIED = 2_000


def _an_undoing_is_close(case: Case, values: Sequence[Value], moved: int) -> bool:
    model = case.row.model
    for index in members(moved):
        undone = list(values)
        undone[index] = case.row.values[index]
        if lead_at(model, undone) <= (model.rounding_error or 0):
            return True
    return False


def _smaller_sets(case: Case, moved: int, minimal: Minimality) -> Iterator[int]:
    """If any of the sets that are claimed not to do comes close, one of these does."""
    features, fewer = range(len(case.row.values)), moved.bit_count() - 1
    if minimal == "subset":
        yield from (moved ^ 1 << index for index in members(moved))
    elif case.is_countable:
        gaps = case.reduction.axp.by_feature
        yield mask_of(sorted(features, key=lambda index: -gaps[index])[:fewer])
    else:
        yield from map(mask_of, combinations(features, fewer))


def _a_smaller_set_is_close(case: Case, moved: int, minimal: Minimality) -> bool | None:
    """None if there are too many to try."""
    everything, budget = (1 << len(case.row.values)) - 1, case.budget.share(0.2)
    sets = _smaller_sets(case, moved, minimal)
    try:
        for released in islice(sets, _MOST_SETS_TRIED):
            if case.search.is_tight("axp", everything ^ released, case.rounding.error, budget):
                return True
    except OutOfBudgetError:
        return None
    return False if next(sets, None) is None else None


def warn_of_close_minimality(
    case: Case, values: Sequence[Value], moved: int, minimal: Minimality
) -> None:
    """``values`` are the changed row's, by feature, and ``moved`` has those that differ from the row's."""
    if not case.rounding.error or moved.bit_count() < 2:
        return  # One change fewer is the row itself, which has a warning of its own.
    is_close = (
        _an_undoing_is_close(case, values, moved)
        if minimal == "local"
        else _a_smaller_set_is_close(case, moved, minimal)
    )
    if is_close:
        case.rounding.warn_of_slack("the claim that the changes are minimal", case.rounding.error)
    elif is_close is None:
        case.warnings.append(
            "there were too many sets of fewer changes to try, so one within the float model's "
            "rounding error may have been missed"
        )
