"""One claim's way through the checks of its parts."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from xlcverify.claims.distribution import UNIFORM, Distribution
from xlcverify.claims.policies import WITHOUT_CONSTRAINTS
from xlcverify.formats.claims import Stated
from xlcverify.model.classifier import Model
from xlcverify.model.grid import Grid
from xlcverify.model.kinds import Ability
from xlcverify.model.numeric import number_of
from xlcverify.model.rows import RawRow
from xlcverify.model.view import without_constraints
from xlcverify.results.base import RowError
from xlcverify.results.verification import Verification
from xlcverify.support.errors import InputError, located
from xlcverify.tasks.case import Case
from xlcverify.tasks.job import Job
from xlcverify.tasks.settings import Settings
from xlcverify.tasks.verify.anchors import check_anchor
from xlcverify.tasks.verify.counterfactuals import check_counterfactual
from xlcverify.tasks.verify.explanations import check_explanations
from xlcverify.tasks.verify.no_flip import check_no_flips
from xlcverify.tasks.verify.precision import check_precision, distribution_for
from xlcverify.tasks.verify.reason_claims import completed
from xlcverify.tasks.verify.reason_options import NO_REASON_OPTIONS, ReasonOptions
from xlcverify.tasks.verify.reasons import check_reasons
from xlcverify.tasks.verify.rows import check_bounds, require_same_id, require_same_values
from xlcverify.tasks.verify.truth import Truth
from xlcverify.tasks.verify.values import check_values

DEFAULT_TOLERANCE = "1e-6"


@dataclass(frozen=True)
class Verify:
    """A job over pairs of a row and a claim about it. ``has_ids`` says that a column of ids was named."""

    model: Model
    settings: Settings
    tolerance: Fraction
    distribution: Distribution
    has_ids: bool
    reasons: ReasonOptions = NO_REASON_OPTIONS

    def __call__(self, pair: tuple[RawRow, Stated]) -> Verification | RowError:
        raw, claim = pair
        rival = self.settings.versus if claim.versus is None else claim.versus
        settings = replace(self.settings, versus=rival)
        model = without_constraints(self.model) if claim.is_unconstrained else self.model
        return Job(model, partial(self._judge, raw, claim), settings)(raw)

    def _judge(self, raw: RawRow, claim: Stated, case: Case) -> Verification:
        with located(claim.place):
            claim = completed(case, claim, self.reasons)
            notes = (*claim.notes, *self._check(raw, claim, case))
            answers = check_reasons(case, claim, self.reasons, self.distribution, self.tolerance)
            check_counterfactual(case, claim)
            measured = check_anchor(case, claim, self.distribution, self.tolerance)
        case.rounding.warn_of_lists(claim.listings)
        case.warnings += notes
        return Verification(
            **case.head(),
            claim=claim.number,
            _place=claim.place,
            _notes=notes,
            answers=answers,
            anchor_precision=measured,
            _distribution=self.distribution.name,
        )

    def _check(self, raw: RawRow, claim: Stated, case: Case) -> list[str]:
        """Leaves its findings in the case, and returns notes on how the claim was taken."""
        if claim.error is not None:
            raise InputError(claim.error)
        notes = [WITHOUT_CONSTRAINTS] if claim.is_unconstrained else []
        has_other_features = claim.is_unconstrained and self.model.dependence.links
        if has_other_features and claim.precision and self.distribution.counts is not None:
            raise InputError(
                "its policies set the links aside, and the distribution has them; "
                "verify it against the model without links"
            )
        if self.has_ids:
            require_same_id(raw, claim)
        elif claim.id is not None:
            notes.append("skipped 'id'; name its column with --id to have it checked")
        require_same_values(case, raw, claim)
        for stated, ability in (
            (claim.precision, Ability.PRECISION),
            (claim.inflated, Ability.INFLATION),
            (claim.action, Ability.ACTION),
        ):
            if stated:
                case.row.model.require(ability)
        if claim.action and self.model.has_text:  # The row's own model has forgotten its text.
            self.model.require(Ability.ACTION, versus=case.subject.versus is not None)
        distribution = UNIFORM
        if claim.precision:
            distribution = distribution_for(claim.precision, self.distribution, notes)

        truth = Truth(case)
        check_explanations(case, claim, truth)
        check_bounds(case, claim)
        check_no_flips(case, claim)
        check_values(case, claim, truth, self.tolerance)
        check_precision(case, claim, distribution, self.tolerance)
        return notes


def verify_job(
    model: Model,
    settings: Settings,
    tolerance: object,
    distribution: Distribution,
    *,
    has_ids: bool = False,
    reasons: ReasonOptions = NO_REASON_OPTIONS,
) -> Verify:
    if settings.versus is not None:
        with located("versus"):
            model.class_named(settings.versus)
    with located("the tolerance"):
        exact = number_of(tolerance, Grid())
        if exact is None or not 0 <= exact < 1:
            raise InputError("give a number from 0 up to 1")
    return Verify(model, settings, exact, distribution, has_ids, reasons)
