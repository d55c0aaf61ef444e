"""Finding a change that a person could make, and having it confirmed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from xlcverify.claims.constraints import Constraints, constraints_for
from xlcverify.claims.statements import Action, Kind
from xlcverify.claims.steps import exact_steps
from xlcverify.model.blocks.formulas import names_in
from xlcverify.model.classifier import Model
from xlcverify.model.kinds import Ability
from xlcverify.model.text.words import terms_among
from xlcverify.model.view import places_of_columns
from xlcverify.results.action import Change
from xlcverify.results.explanation import Explanation
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import format_number
from xlcverify.support.text import literal, some
from xlcverify.tasks.case import Case
from xlcverify.tasks.dependence import derived_after, derived_at_edges, moves_by_column
from xlcverify.tasks.explain import Explain

_COARSER = (2, 3, 7, 11, 13)  # An edge is seldom a multiple of all of these steps.


def _searched_action(case: Case, constraints: Constraints) -> Action:
    from xlcverify.engine.blocks.actions import find_action
    from xlcverify.tasks.rival_advice import action_against_rivals

    budget = case.budget.share(0.5)
    try:
        if case.has_trees_or_rivals:
            return action_against_rivals(case, constraints, budget)
        return find_action(case.block_row, constraints, budget)
    except OutOfBudgetError as error:
        case.ledger.leave_open("action-search", f"{error} before a change was found or ruled out")
        return Action(constraints, "undecided")


def _least_action(case: Case, constraints: Constraints, budget: Budget) -> Action:
    from xlcverify.engine.threshold.actions import find_action

    if case.has_blocks or case.has_trees_or_rivals:
        return _searched_action(case, constraints)
    return find_action(case.row, case.reduction, constraints, budget)


def _at_edges(case: Case, action: Action) -> list[str]:
    changes = moves_by_column(case.row, action.changes).after
    return derived_at_edges(case.subject.model, case.as_read, changes)


def _clear_of_edges(case: Case, action: Action, budget: Budget) -> Action:
    """The action, or one in coarser steps if it puts a derived column on an edge of its term.

    The record states the steps, so the change is still the least in those that it states.
    A step that the user chose stays.
    """
    if not (columns := _at_edges(case, action)):
        return action
    formulas = case.subject.model.dependence.derived
    sources = {source for name in columns for source in names_in(formulas[name])}
    sources -= action.constraints.steps.keys()
    sizes = {case.names[index]: size for index, size in action.steps.items()}
    sizes = {name: size for name, size in sizes.items() if name in sources}
    doubt = f"{some(columns)} so near an edge of its term that the last digits decide"
    for factor in _COARSER if sizes else ():
        coarser = {name: size * factor for name, size in sizes.items()}
        constraints = replace(action.constraints, steps={**action.constraints.steps, **coarser})
        other = _least_action(case, constraints, budget)
        if other.outcome != "change":
            break
        if not _at_edges(case, other):
            steps = (f"{literal(name)} by {format_number(size)}" for name, size in coarser.items())
            case.warnings.append(
                f"the suggested change steps {' and '.join(steps)}, since a finer step puts {doubt}"
            )
            return replace(other, constraints=action.constraints)
    case.ledger.leave_open(
        "action-edge", f"the change puts {doubt}; try it on the estimator, or give another step"
    )
    return action


def suggest_change(case: Case, constraints: Constraints, *, may_stop: bool = False) -> Change:
    """With ``may_stop``, the search ends with the budget, at a change that may not be the least.

    A bundle's checker would call such a change false, so a record for a bundle must not stop.
    """
    row, names = case.row, case.names
    budget = case.budget if may_stop else Budget()
    if case.subject.model.has_text:
        from xlcverify.tasks.text_actions import text_action

        action = text_action(case, constraints, budget)
    else:
        action = _least_action(case, constraints, budget)
    if action.changes and case.subject.model.reading.derived:
        action = _clear_of_edges(case, action, budget)
    if action.changes and budget.remaining() <= 0:
        case.ledger.leave_open(
            "action-search", "the budget ran out, so a smaller change may be enough"
        )
    before = {index: row.model.features[index].write(row.values[index]) for index in action.changes}
    moves = moves_by_column(row, action.changes)
    derived = derived_after(case.subject.model, case.as_read, moves.after)
    action = replace(action, before=before, derived=derived)
    case.confirm(action)
    if action.comes_close:
        case.rounding.warn_of_near_change()
    case.warn_of_suspicions("the suggested change", [mask_of(action.changes)])
    return Change(
        outcome=action.outcome,
        changes=moves.after,
        before=moves.before,
        derived=derived,
        steps={names[index]: format_number(size) for index, size in action.steps.items()},
        immutable=action.constraints.immutable,
        rise_only=action.constraints.rise_only,
        fall_only=action.constraints.fall_only,
        edited=action.edited,
        deleted=action.deleted,
        _other=case.other,
        _features=len(action.changes),
        _is_of_text=case.subject.model.has_text,
        _terms=terms_among(case.subject.model, case.by_name(action.changes)),
    )


@dataclass(frozen=True)
class _Actionable:
    constraints: Constraints
    needs = Ability.ACTION

    def __call__(self, case: Case) -> Explanation:
        action = suggest_change(case, self.constraints, may_stop=True)
        if action.outcome == "undecided" and case.subject.model.has_text:
            case.ledger.leave_open("action-search", "no change was found, and none was ruled out")
        places = places_of_columns(case.row.model)
        changed = mask_of({places[name] for name in action.changes})
        size = changed.bit_count() or None
        return Explanation(
            **case.head(),
            kind="cxp",
            minimal="smallest",
            complete=action.outcome in ("impossible", "borderline"),
            count=int(bool(size)),
            smallest=size,
            largest=size,
            conditions={},
            changes=action.changes,
            action=action,
            _other=case.other,
            _names=case.names,
            _sets=[changed] if size else [],
        )


def explain_task(
    model: Model,
    kind: Kind | None,
    *,
    actionable: bool,
    limits: tuple[Iterable[str], Iterable[str], Iterable[str]],
    step: object,
    **options: Any,
) -> Callable[[Case], Explanation]:
    """``limits`` are the immutable, rise-only and fall-only features. Any of them asks for an action."""
    constraints = constraints_for(model, *limits, exact_steps(model, step))
    if actionable or constraints != Constraints(steps=constraints.steps):
        if kind not in (None, "cxp") or any(
            v is not None and v is not False for k, v in options.items() if k != "smallest"
        ):
            raise InputError(
                "an actionable change is one smallest CXp; leave out the other options of explain"
            )
        return _Actionable(constraints)
    if step is not None and not options["inflate"]:
        raise InputError("a step is for an inflated rule or an actionable change; ask for one")
    return Explain("axp" if kind is None else kind, **options, steps=constraints.steps)
