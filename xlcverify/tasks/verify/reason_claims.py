"""Completing a claim about reasons from its row and the user's options, before it is checked."""

from contextlib import suppress
from dataclasses import replace

from xlcverify.claims.statements import Rank
from xlcverify.formats.claims.stated import Ends, Stated, StatedPrecision
from xlcverify.formats.claims.stated_reasons import StatedReason, StatedReasons
from xlcverify.model.kinds import Ability
from xlcverify.oracles.meaning.stored import model_of
from xlcverify.oracles.rules import parse_rule
from xlcverify.support.errors import InputError
from xlcverify.support.text import literal, quoted
from xlcverify.tasks.case import Case
from xlcverify.tasks.verify.reason_options import ReasonOptions

_NO_CLASS = (
    "the reasons were taken to be for the model's own prediction; "
    "name the decision that was sent with --class (label in Python) to have that checked"
)


def measure_of(said: StatedReasons, options: ReasonOptions) -> Rank:
    """A record that is ranked by gap and names a reference says that nothing falls short of it."""
    if said.reference is not None:
        return "shortfall"
    return said.rank or options.measure


def _require_tables(said: StatedReasons, options: ReasonOptions) -> None:
    if not options.wording.lines and any(one.sent.code or one.sent.text for one in said.reasons):
        raise InputError(
            "its reasons have codes or texts; give their table with --wording (wording in Python)"
        )
    if measure_of(said, options) == "shortfall" and options.reference.counts is None:
        table = "a table" if said.reference is None else quoted(said.reference)
        raise InputError(f"its reasons are ranked against {table}; give that with --reference")
    given = options.reference.name.removeprefix("marginals of ")
    if said.reference not in (None, given):
        raise InputError(
            f"its reference is {quoted(said.reference)}, not {quoted(given)}; "
            "give that table, or remove 'reference'"
        )


def _feature_in(case: Case, condition: str) -> str:
    for feature in model_of(case.subject).features:
        if literal(feature.name) in condition:
            with suppress(ValueError):
                parse_rule(feature, condition)
                return feature.name
    raise InputError(f"cannot read the condition {quoted(condition)}; write it as explain does")


def _with_feature(case: Case, reason: StatedReason) -> StatedReason:
    """An export has the feature's name in place of a text that the wording lacks."""
    sent = reason.sent
    if reason.condition is None or sent.feature is not None:
        return reason
    feature = _feature_in(case, reason.condition)
    text = None if sent.text == feature else sent.text
    return replace(reason, sent=replace(sent, feature=feature, text=text))


def _conditions(case: Case, claim: Stated, said: StatedReasons) -> dict[int, str]:
    conditions = dict(claim.conditions)
    for reason in said.reasons:
        if reason.condition is not None:
            name = str(reason.sent.feature)
            if conditions.setdefault(case.names.index(name), reason.condition) != reason.condition:
                raise InputError(f"{quoted(name)} has two different conditions; correct one")
    return conditions


def _notes(claim: Stated, said: StatedReasons, options: ReasonOptions) -> list[str]:
    notes = [_NO_CLASS] if claim.prediction is None and options.label is None else []
    if options.rank not in (None, own := measure_of(said, options)):
        notes.append(f"the record is ranked by {own}, so the given rank was not used")
    return notes


def completed(case: Case, claim: Stated, options: ReasonOptions) -> Stated:
    """The reasons' conditions, precision and class become the claim's own, which have their checks."""
    if claim.reasons is None or claim.error is not None:
        return claim
    if claim.is_unconstrained:
        raise InputError("its policies set the constraints aside; give its reasons another line")
    if options.label is not None and claim.prediction not in (None, options.label):
        raise InputError(
            f"its reasons are for {quoted(claim.prediction)}, not {quoted(options.label)}; "
            "remove it, or leave out --class (label in Python)"
        )
    said = replace(claim.reasons, reasons=[_with_feature(case, r) for r in claim.reasons.reasons])
    case.row.model.require(Ability.REASONS)
    if measure_of(said, options) == "shortfall":
        case.row.model.require(Ability.SHORTFALL)
    _require_tables(said, options)

    precision = claim.precision
    if said.precision is not None:
        fixed = case.row.model.set_of(str(reason.sent.feature) for reason in said.reasons)
        precision = StatedPrecision(fixed, Ends(*said.precision), None, None, None, None, None)
    return replace(
        claim,
        reasons=said,
        prediction=options.label if claim.prediction is None else claim.prediction,
        conditions=_conditions(case, claim, said),
        precision=precision,
        notes=(*claim.notes, *_notes(claim, said, options)),
    )
