"""A suggested change to a row with documents, which comes with the edited documents themselves."""

from collections import Counter
from dataclasses import replace

from xlcverify.claims.constraints import Constraints
from xlcverify.claims.statements import Action
from xlcverify.engine.deletions import Goal, find_deletion
from xlcverify.engine.edits import Editable
from xlcverify.engine.threshold.actions import find_action
from xlcverify.model.numeric import ZERO
from xlcverify.model.text.words import counted_terms, text_columns
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.tasks.case import Case


def _with_edits(case: Case, action: Action) -> Action | None:
    """None if editing a document does not give just the changed counts, as with an unusual pattern."""
    model, values = case.subject.model, case.subject.values
    changes = case.by_name(action.changes)
    changed = [counted for counted in counted_terms(model, values) if counted.name in changes]
    edited = {}
    for place, column in text_columns(model).items():
        counts = {c.term: int(changes[c.name]) for c in changed if c.place == place}
        if not counts:
            continue
        document = str(values[place])
        edited[column.name] = Editable(column.rules, document).with_counts(counts)
        if column.counts(edited[column.name]) != Counter({**column.counts(document), **counts}):
            return None
    return replace(action, edited=edited)


def _deletion(case: Case, constraints: Constraints) -> Action:
    model = case.subject.model
    (rival,) = (label for label in case.row.model.classes if label != case.prediction)
    margin = case.row.model.rounding_error or ZERO
    goal = Goal(model.classes.index(case.prediction), model.classes.index(rival), margin)
    try:
        return find_deletion(model, case.subject.values, goal, constraints, case.budget.share(0.5))
    except OutOfBudgetError:
        case.ledger.leave_open("action-search", "the budget ran out before a deletion was found")
        return Action(constraints, "undecided")


def text_action(case: Case, constraints: Constraints, budget: Budget) -> Action:
    """Where every term is a word, the fewest changes of counts can be carried out as they are."""
    columns = text_columns(case.subject.model).values()
    if all(column.rules.terms_are_words for column in columns):
        action = _with_edits(case, find_action(case.row, case.reduction, constraints, budget))
        if action is not None:
            return action
    return _deletion(case, constraints)
