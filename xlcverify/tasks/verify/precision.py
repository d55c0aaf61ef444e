"""The check on a stated precision or PAXp, over the distribution that it speaks of."""

from fractions import Fraction

from xlcverify.claims.distribution import UNIFORM, Distribution
from xlcverify.claims.statements import Probable
from xlcverify.formats.claims.stated import Ends, Stated, StatedPrecision
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted
from xlcverify.tasks.case import Case
from xlcverify.tasks.verify.explanations import conditions_for, stated_prediction

_OF_A_TABLE = "marginals of "


def distribution_for(said: StatedPrecision, given: Distribution, notes: list[str]) -> Distribution:
    """The one that the claim names, or the user's if it names none. Any remark joins the ``notes``."""
    name = said.distribution
    if name == UNIFORM.name:
        if given.counts is not None:
            notes.append("the claim's distribution is uniform, so the given table was not used")
        return UNIFORM
    if name is None and said.fingerprint is None:
        return given

    if name is not None and not name.startswith(_OF_A_TABLE):
        raise InputError(
            f"cannot check the distribution {quoted(name)}; write 'uniform' or "
            f"'{_OF_A_TABLE}FILE', or remove the key"
        )
    if given.counts is None:
        raise InputError(
            f"its distribution is {quoted(name or 'that of a table')}; "
            "give that table with --distribution"
        )
    if said.fingerprint is None and name != given.name:
        raise InputError(
            f"its distribution is {quoted(name)}, not {quoted(given.name)}; "
            "give that table, or remove 'distribution'"
        )
    if said.fingerprint is not None and said.fingerprint.lower() != given.fingerprint:
        raise InputError(
            f"'distribution_sha256' is not that of the {given.name}; "
            "give the table that the claim was made with"
        )
    if name not in (None, given.name):
        notes.append(f"took {quoted(given.name)} for {quoted(name)}, since the SHA-256 is the same")
    return given


def _allowed(said: StatedPrecision, tolerance: Fraction) -> Ends:
    lower, upper = said.interval or Ends(Fraction(0), Fraction(1))
    lower, upper = lower - tolerance, upper + tolerance
    if said.exact is None:
        return Ends(lower, upper)
    return Ends(max(lower, said.exact), min(upper, said.exact))


def check_precision(
    case: Case, claim: Stated, distribution: Distribution, tolerance: Fraction
) -> None:
    said = claim.precision
    if said is None:
        return
    case.warnings += distribution.warnings
    lower, upper = _allowed(said, tolerance)
    conditions = conditions_for(case, claim, [said.fixed])
    probable = Probable(
        said.fixed, lower, upper, distribution, said.delta, said.minimal, conditions
    )
    case.ledger.confirm([stated_prediction(case, claim), probable])
