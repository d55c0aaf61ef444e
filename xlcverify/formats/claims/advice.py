"""The keys of widened rules and of actionable changes."""

from collections.abc import Mapping
from functools import partial
from typing import get_args

from xlcverify.claims.constraints import constraints_for
from xlcverify.claims.statements import Action, ActionOutcome, Inflated, Listing
from xlcverify.claims.steps import exact_steps
from xlcverify.formats import strict_json as js
from xlcverify.formats.claims.features import (
    by_feature,
    cell,
    cells,
    feature_sets,
    first_name,
    index_of,
)
from xlcverify.formats.claims.keys import Keys
from xlcverify.formats.claims.lists import kind_named, list_minimality
from xlcverify.model.classifier import Model
from xlcverify.model.numeric import Numeric
from xlcverify.model.text.words import text_columns
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.errors import InputError

_LIMITS = ("immutable", "rise_only", "fall_only")
_PLAIN_OUTCOMES: tuple[ActionOutcome, ...] = ("change", "impossible", "borderline")
_WITH_EDITS = ("change", "deletion")


def _numeric(model: Model, features: Mapping[int, object]) -> int:
    return mask_of(index for index in features if isinstance(model.features[index], Numeric))


def _rules(model: Model, values: object) -> list[Inflated]:
    rules = []
    for value in js.sequence(values):
        rule = js.record(value, ["conditions"], ["narrowed"])
        conditions = by_feature(model, js.text, rule["conditions"])
        narrowed = by_feature(model, js.number, rule.get("narrowed", {}))
        if min(narrowed.values(), default=0) < 0:
            raise InputError("'narrowed' is below 0; correct it")
        if stray := mask_of(narrowed) & ~_numeric(model, conditions):
            raise InputError(
                f"'narrowed' has {first_name(model, stray)}, on which the rule sets no bound; remove it"
            )
        rules.append(Inflated(conditions, narrowed))
    return rules


def read_inflated(model: Model, keys: Keys, axps: Listing | None) -> list[Inflated]:
    """Beside a list of AXps, the rules are those of its first few."""
    rules = keys.take("inflated", partial(_rules, model)) or []
    widened = [mask_of(rule.conditions) for rule in rules]
    if axps is not None and widened != list(axps.sets[: len(rules)]):
        raise InputError(
            "'inflated' needs, for each AXp in turn, a rule on just its features; correct it"
        )
    return rules


def _new_cells(model: Model, values: object) -> dict[int, str]:
    changes = {}
    for index, new in cells(model, values).items():
        if new is None:
            raise InputError(
                f"{first_name(model, 1 << index)} is changed to null, and an action never makes "
                "a value missing; give a value"
            )
        changes[index] = new
    return changes


def _edited(whole: Model, values: object) -> dict[str, str]:
    columns = {column.name: column for column in text_columns(whole).values()}
    edited = {name: js.text(text) for name, text in js.record(values, (), columns).items()}
    for name, document in edited.items():
        columns[name].counts(document)  # This refuses one that is past the limits.
    return edited


def _deleted(values: object) -> dict[str, tuple[str, ...]]:
    lists = js.mapping(values).items()
    return {name: tuple(map(js.text, js.sequence(words))) for name, words in lists}


def _action(model: Model, whole: Model, value: object) -> Action:
    of_text = ("edited", "deleted") if whole.has_text else ()
    of_derived = ("derived",) if whole.dependence.derived else ()
    known = ("outcome", "changes", "before", "steps", *_LIMITS, *of_text, *of_derived)
    stated = js.record(value, (), known)
    outcomes = get_args(ActionOutcome) if whole.has_text else _PLAIN_OUTCOMES
    outcome = js.choice(stated.get("outcome", "change"), outcomes)
    edited, deleted = _edited(whole, stated.get("edited", {})), _deleted(stated.get("deleted", {}))
    if (outcome == "deletion") != bool(deleted) or (edited and outcome not in _WITH_EDITS):
        raise InputError("the outcome and the edits disagree; correct them")
    changes = _new_cells(model, stated.get("changes", {}))
    if (outcome == "change") != bool(changes):
        raise InputError("the outcome and the changes disagree; correct them")
    before = cells(model, stated.get("before", {}))
    if not before.keys() <= changes.keys():
        raise InputError("'before' names a feature that does not change; remove it")

    sizes = exact_steps(model, js.mapping(stated.get("steps", {})))
    steps = {index_of(model, name): size for name, size in sizes.items()}
    # A change is shown to be the least only if every number that moves has a step.
    stepless = _numeric(model, changes) & ~mask_of(steps)
    if steps and stepless:
        raise InputError(
            f"'steps' lacks {first_name(model, stepless)}; give a step for every number that "
            "changes, or for none"
        )

    immutable, rise_only, fall_only = (
        [js.text(name) for name in js.sequence(stated.get(key, []))] for key in _LIMITS
    )
    constraints = constraints_for(whole, immutable, rise_only, fall_only, sizes)
    derived = None
    if "derived" in stated:
        derived = {name: cell(new) for name, new in js.mapping(stated["derived"]).items()}
    return Action(constraints, outcome, changes, steps, before, edited, deleted, derived)


def read_action(model: Model, keys: Keys, whole: Model) -> Action | None:
    """The keys beside an action may only repeat it.

    Its changed features are not claimed to be a CXp, which knows no constraints. With text,
    ``model`` is that of the row's own terms, and ``whole`` the one with the documents.
    """
    action = keys.take("action", partial(_action, model, whole))
    if action is None:
        return None
    changed = [mask_of(action.changes)] if action.changes else []
    if keys.take("explanations", partial(feature_sets, model)) not in (None, changed):
        raise InputError("the action's changes and 'explanations' disagree; correct them")
    if keys.take("changes", partial(cells, model)) not in (None, action.changes):
        raise InputError("'changes' differs from the action's; keep one")
    if keys.take("complete", js.flag) and action.outcome not in ("impossible", "borderline"):
        raise InputError("a change is not claimed to be the only one; remove 'complete'")
    keys.says("kind", kind_named, "cxp")
    keys.says("witnesses", lambda listed: len(js.sequence(listed)), 0)
    keys.take("minimal", list_minimality)  # The fewest changes are minimal in both senses.
    return action
