"""Widening the conditions of AXps, and having the wider rules confirmed."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from xlcverify.claims.statements import Inflated, InflatedRules
from xlcverify.engine.threshold.inflation import inflate
from xlcverify.results.base import ReadOnly
from xlcverify.results.explanation import InflatedRule
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.support.numbers import format_number
from xlcverify.support.text import plural
from xlcverify.tasks.case import Case

_RULE_COST = 100  # Inflating and confirming a rule costs about as much as confirming so many sets.


def _by_name(case: Case, rule: Inflated) -> InflatedRule:
    narrowed = {index: format_number(amount) for index, amount in rule.narrowed.items()}
    return InflatedRule(ReadOnly(case.by_name(rule.conditions)), ReadOnly(case.by_name(narrowed)))


def inflated_rules(
    case: Case, axps: Sequence[int], steps: Mapping[str, Fraction]
) -> tuple[InflatedRule, ...]:
    """A rule for each AXp in turn, as far as the budget allows."""
    share = case.budget.share(0.3 if case.check else 1)
    rules: list[Inflated] = []
    slacks: list[Fraction] = []
    budget = case.budget  # The first rule may take all the time that is left.
    with suppress(OutOfBudgetError):
        for axp in axps[: max(1, case.checkable // _RULE_COST)]:
            rule, slack = inflate(case.row, case.reduction, axp, steps, budget)
            rules.append(rule)
            slacks.append(slack)
            budget = share
            budget.check()
    if not rules:
        case.ledger.leave_open("inflation", "the budget ran out before a rule was widened")
        return ()
    if len(rules) < len(axps):
        why = f"the budget allows only the first {plural(len(rules), 'AXp')}"
        case.ledger.leave_open("inflation", why)
    claim = InflatedRules(rules)
    case.confirm(claim)
    case.rounding.warn_of_slack("a widened rule", min(slacks))
    return tuple(_by_name(case, rule) for rule in claim.rules)
