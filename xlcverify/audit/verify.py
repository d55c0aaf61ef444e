"""The ``verify`` task: another tool's claims, put to the same oracles as the engine's."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial, reduce
from operator import or_

from xlcverify.audit.case import Case, Settings
from xlcverify.audit.runner import Job
from xlcverify.engine.tally import tally_of
from xlcverify.formats.claims import Stated
from xlcverify.model.claims import Claims, Listing, Probable, Sizes
from xlcverify.model.classifier import Feature, Model
from xlcverify.model.distribution import UNIFORM, Distribution
from xlcverify.model.errors import InputError, located
from xlcverify.model.numbers import Grid, approximate, format_number, format_ratio
from xlcverify.model.numeric import number_of
from xlcverify.model.rows import RawRow, read_row
from xlcverify.model.sets import KIND_NAMES, Kind
from xlcverify.model.text import literal, plural, quoted
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.rules import parse_rule, parse_union
from xlcverify.results.base import RowError
from xlcverify.results.verification import Verification

DEFAULT_TOLERANCE = "1e-6"


def _shares_agree(
    names: Iterable[str],
    key: str,
    said: dict[int, Fraction],
    true: list[Fraction],
    tolerance: Fraction,
) -> str:
    """A feature that the claim leaves out is claimed to be 0."""
    what, allowed = (
        key.removesuffix("_exact").upper(),
        Fraction(0) if key.endswith("_exact") else tolerance,
    )
    for index, (name, value) in enumerate(zip(names, true, strict=True)):
        if abs((stated := said.get(index, Fraction(0))) - value) > allowed:
            detail = f"the {what} of {literal(name)} is {approximate(value, 9)}, not {approximate(stated, 9)}"
            raise RefutedError(detail, feature=name, **{what.lower(): format_ratio(value)})
    return f"every {what} is within {format_number(allowed)} of the true value"


def _numbers_agree(said: dict[str, Fraction], true: Sizes) -> str:
    for key, value in said.items():
        if value != (actual := getattr(true, key)):
            raise RefutedError(f"'{key}' is {actual}, not {format_number(value)}", **{key: actual})
    return f"the count is {true.count:,}"


def _changes_flip(case: Case, claim: Stated) -> str:
    model, cells, sets = case.row.model, case.row.cells(), claim.listings["cxp"].sets
    shared = [(mask, (claim.changes, None)) for mask in sets if claim.changes]
    for mask, (changes, stated) in (*shared, *zip(sets, claim.witnesses, strict=False)):
        case.budget.check()
        point = [changes.get(i, cell) if mask >> i & 1 else cell for i, cell in enumerate(cells)]
        row = read_row(model, RawRow(0, point, f"{claim.place}, 'changes'"), strict_domain=True)
        if (label := model.label_at(row.values)) == case.prediction or stated not in (None, label):
            raise RefutedError(
                "the stated changes leave the prediction as it is"
                if label == case.prediction
                else f"the stated changes give {literal(label)}",
                point=dict(zip(case.names, point, strict=True)),
            )
    return f"the stated changes give {'the other' if len(model.classes) == 2 else 'another'} class"


def _require_readable(
    parse: Callable[[Feature, str], object], case: Case, claim: Stated, index: int, text: str
) -> None:
    try:
        parse(case.row.model.features[index], text)
    except ValueError:
        raise InputError(
            f"{claim.place}: cannot read the condition {quoted(text)}; write it as explain does"
        ) from None


@dataclass(frozen=True)
class Verify:
    """A job over pairs of a row and a claim about it."""

    model: Model
    settings: Settings
    tolerance: Fraction
    distribution: Distribution

    def __call__(self, pair: tuple[RawRow, Stated]) -> Verification | RowError:
        rival = self.settings.versus if pair[1].versus is None else pair[1].versus
        settings = replace(self.settings, versus=rival)
        return Job(self.model, partial(self._judge, pair[1]), settings)(pair[0])

    def _conditions(self, case: Case, claim: Stated, sets: Iterable[int]) -> dict[int, str] | None:
        """A feature without a stated condition is taken at the row's value."""
        if not claim.conditions:
            return None
        conditions = case.conditions([reduce(or_, sets, 0)])
        for index in claim.conditions:
            conditions[index] = claim.conditions[index]
            _require_readable(parse_rule, case, claim, index, conditions[index])
        return conditions

    def _true_lists(self, case: Case) -> dict[Kind, Listing] | None:
        lists = {
            kind: case.search.listing(kind, case.checkable // 2, case.budget.share(0.5))
            for kind in KIND_NAMES
        }
        return lists if all(listing.complete for listing in lists.values()) else None

    def _check_lists(self, case: Case, claim: Stated) -> None:
        listings = dict(claim.listings)
        if len(listings) == 1 and all(listing.complete for listing in listings.values()):
            # The engine's duals are confirmed like any claim, and spare MARCO from finding them.
            listings = (self._true_lists(case) or {}) | listings
        conditions = self._conditions(case, claim, listings.get("axp", Listing([])).sets)
        for rule in claim.inflated:
            for index, text in rule.conditions.items():
                _require_readable(parse_union, case, claim, index, text)
        prediction = claim.prediction or case.prediction
        case.confirm(
            Claims(prediction, listings, conditions, inflated=claim.inflated, action=claim.action)
        )
        if (claim.changes or claim.witnesses) and "cxp" in claim.listings:
            case.settle("changes", "witness", partial(_changes_flip, case, claim))

    def _check_values(self, case: Case, claim: Stated) -> None:
        """Against values that the oracles have confirmed, and never against the engine's alone."""
        if (lists := self._true_lists(case)) is None:
            case.leave_open(
                "values", "the row has too many explanations to confirm a count or an FFA"
            )
            return
        shares = tally_of(lists["axp"].sets, len(case.names)).shares()
        sizes = {kind: tally_of(lists[kind].sets, len(case.names)).sizes() for kind in KIND_NAMES}
        if not case.establish(Claims(case.prediction, lists, sizes=sizes, shares=shares)):
            case.leave_open("values", "the true values could not be confirmed in the budget")
            return
        if claim.counted:
            case.settle(
                "count", "pysat", partial(_numbers_agree, claim.numbers, sizes[claim.counted])
            )
        for key, said in claim.shares.items():
            true = list(getattr(shares, key.removesuffix("_exact")))
            case.settle(
                key, "recount", partial(_shares_agree, case.names, key, said, true, self.tolerance)
            )

    def _check_precision(self, case: Case, claim: Stated, fixed: int) -> None:
        if (claim.distribution == "uniform") != (self.distribution is UNIFORM):
            raise InputError(
                f"{claim.place}: its distribution is {quoted(claim.distribution)}; "
                "give --distribution for a table's marginals, and only then"
            )
        lower, upper = claim.precision or (Fraction(0), Fraction(1))
        lower, upper = lower - self.tolerance, upper + self.tolerance
        if (exact := claim.precision_exact) is not None:
            lower, upper = max(lower, exact), min(upper, exact)
        conditions = self._conditions(case, claim, [fixed])
        case.confirm(
            Claims(
                claim.prediction or case.prediction,
                probable=Probable(
                    fixed, lower, upper, self.distribution, claim.delta, claim.minimal, conditions
                ),
            )
        )

    def _judge(self, claim: Stated, case: Case) -> Verification:
        for index, labels in claim.values.items():
            if (value := case.row.values[index]) not in labels:
                raise InputError(
                    f"{claim.place}: row {case.head()['row']} has another value, {quoted(value)}, "
                    f"for {quoted(case.names[index])}; give the instance that it explains"
                )
        if claim.fixed is not None or claim.inflated or claim.action:
            with located(claim.place):
                case.row.model.require_binary_additive("a precision, an inflated rule or an action")
        self._check_lists(case, claim)
        if claim.counted or claim.shares:
            self._check_values(case, claim)
        if claim.fixed is not None:
            self._check_precision(case, claim, claim.fixed)
        case.warn_of_rounding(claim.listings)
        return Verification(**case.head(), claim=claim.number, _place=claim.place)


def verify_job(
    model: Model, settings: Settings, tolerance: object, distribution: Distribution
) -> Verify:
    if settings.versus is not None:
        with located("versus"):
            model.class_named(settings.versus)
    with located("the tolerance"):
        if (exact := number_of(tolerance, Grid())) is None or not 0 <= exact < 1:
            raise InputError("give a number from 0 up to 1")
    return Verify(model, settings, exact, distribution)


def paired(
    claims: list[Stated], rows: Iterable[RawRow], *, selected: bool = False
) -> tuple[list[tuple[RawRow, Stated]], list[int]]:
    """Each claim with its row, and the rows that have none.

    If rows were ``selected``, other rows' claims are skipped.
    """
    wanted = {claim.row for claim in claims}
    kept: dict[int | None, RawRow] = {}
    unclaimed = []
    for raw in rows:
        if None in wanted and kept:
            raise InputError(
                "Expl: lines name no row; give one instance, or choose one row with --rows"
            )
        if raw.number in wanted or None in wanted:
            kept[None if None in wanted else raw.number] = raw
        else:
            unclaimed.append(raw.number)
    pairs = [(kept[claim.row], claim) for claim in claims if claim.row in kept]
    if not pairs or (len(pairs) < len(claims) and not selected):
        lost = next(claim for claim in claims if claim.row not in kept)
        raise InputError(
            f"{lost.place}: row {lost.row} is not among the {plural(len(kept) + len(unclaimed), 'row')} given; "
            "give the rows that were explained"
        )
    return pairs, unclaimed
