"""The check on a rule with ranges: what its numbers claim, and what the oracles found of its precision."""

from dataclasses import replace
from fractions import Fraction

from xlcverify.claims.anchors import Anchor
from xlcverify.claims.distribution import Distribution
from xlcverify.formats.claims.anchor_conditions import ConditionReader
from xlcverify.formats.claims.stated import Stated, StatedAnchor
from xlcverify.model.classifier import Model
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import approximate, outward
from xlcverify.tasks.case import Case
from xlcverify.tasks.ledger import Ledger
from xlcverify.tasks.verify.explanations import stated_prediction


def _least(said: StatedAnchor, tolerance: Fraction) -> Fraction | None:
    """A threshold is exact. A precision is a rounded number, and beside a threshold only an estimate."""
    if said.threshold is not None:
        return said.threshold
    if said.precision is None or said.precision == 1:
        return said.precision
    return max(Fraction(0), said.precision - tolerance)


def _with_less_lead(model: Model, label: str, loss: Fraction) -> Model:
    """The class does so much worse against every other, at every point."""
    scores, place = list(model.scores), model.classes.index(label)
    if len(scores) == 1:
        scores[0] = replace(scores[0], bias=scores[0].bias + (-loss if place else loss))
    else:
        scores[place] = replace(scores[place], bias=scores[place].bias - loss)
    return replace(model, scores=tuple(scores))


def _warn_of_rounding(case: Case, anchor: Anchor) -> None:
    """A rule is clear of the rounding error if it still suffices with that much less lead."""
    if not (error := case.rounding.error):
        return
    model = _with_less_lead(case.subject.model, case.prediction, error)
    ledger = Ledger(replace(case.subject, model=model), case.budget, check=True)
    findings = ledger.confirm([case.prediction_claim, replace(anchor, least=None)])
    if any(obligation.status == "refuted" for obligation in findings.obligations):
        case.rounding.warn_of_slack("the rule", Fraction(0))
    elif not findings.confirmed("anchor-sufficient"):
        case.warnings.append(
            "it was not settled whether the rule is clear of the float model's rounding error"
        )


def check_anchor(
    case: Case, claim: Stated, distribution: Distribution, tolerance: Fraction
) -> tuple[float, float] | None:
    """Returns bounds on the true precision, if there is a rule and the oracles found some."""
    said = claim.anchor
    if said is None:
        return None
    reader = ConditionReader(case.subject.model, case.row.model)
    conditions = list(map(reader.read, said.conditions))
    suffices = said.sufficient or 1 in (said.precision, said.threshold)
    least = _least(said, tolerance)
    if case.row.model.has_blocks:
        if not suffices:
            raise InputError(
                "a precision below 1 is not offered for a model with exclusions or terms of several "
                'columns, whose features do not vary independently; claim "sufficient": true'
            )
        least = None
    elif least == 1 and distribution.counts is None:
        least = None  # Sufficiency says more. Only a table can have values beyond its reach.
    case.warnings += distribution.warnings
    anchor = Anchor(conditions, suffices, least, distribution)
    findings = case.ledger.confirm([stated_prediction(case, claim), anchor])
    if findings.confirmed("anchor-sufficient"):
        _warn_of_rounding(case, anchor)
    if findings.precision is None:
        return None
    lower, upper = findings.precision
    is_estimate = said.precision is not None and said.threshold is not None and not suffices
    if is_estimate and said.precision is not None and lower < said.precision - tolerance:
        case.warnings.append(
            f"the verdict is on the threshold; the stated precision, {approximate(said.precision)}, "
            f"is an estimate, and {'is' if upper < said.precision else 'may be'} too high"
        )
    return outward(lower, -1), outward(upper, 1)
