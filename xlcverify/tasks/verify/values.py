"""The checks on counts, attributions, roles and policies.

Each compares with values that the oracles have confirmed, and never with the engine's alone.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial

from xlcverify.claims.statements import (
    KIND_NAMES,
    Explanations,
    Listing,
    Sizes,
)
from xlcverify.formats.claims.stated import (
    Forbid,
    MaxSize,
    Stated,
    StatedRoles,
    StatedShares,
    StatedSizes,
)
from xlcverify.oracles.findings import RefutedError
from xlcverify.support.bit_sets import mask_of, members, select
from xlcverify.support.numbers import approximate, digits, format_number, format_ratio
from xlcverify.support.text import literal, plural
from xlcverify.tasks.case import Case
from xlcverify.tasks.verify.truth import Confirmed, Truth


def _sizes_agree(said: StatedSizes, true: Sizes) -> str:
    for key, stated in said.numbers.items():
        actual = getattr(true, key)
        if actual is None:
            raise RefutedError(f"there is no {KIND_NAMES[said.kind]}, so none is {key}", count=0)
        if stated != actual:
            raise RefutedError(f"'{key}' is {actual}, not {digits(stated)}", **{key: actual})
    return ", ".join(f"'{key}' is {stated:,}" for key, stated in said.numbers.items())


def _some_fit(said: StatedSizes, sets: Sequence[int]) -> bool:
    """Can ``count`` of these sets be picked, so that their extreme sizes are the stated ones?"""
    sizes = [mask.bit_count() for mask in sets]
    if (smallest := said.numbers.get("smallest")) is not None:
        sizes = [size for size in sizes if size >= smallest]
    if (largest := said.numbers.get("largest")) is not None:
        sizes = [size for size in sizes if size <= largest]
    extremes = {smallest, largest} - {None}
    return extremes <= set(sizes) and len(extremes) <= said.numbers["count"] <= len(sizes)


def _some_exist(said: StatedSizes, sets: Sequence[int]) -> str:
    what = plural(said.numbers["count"], KIND_NAMES[said.kind])
    if not _some_fit(said, sets):
        raise RefutedError(f"no list of {what} has the stated sizes", count=len(sets))
    return f"found {what} of the stated sizes"


def _check_sizes(case: Case, said: StatedSizes, truth: Truth) -> None:
    if not said.of_all:
        # The engine's first few may show it, however many there are in all.
        most = min(said.numbers["count"], case.checkable)
        first = case.search.listing(said.kind, most, case.budget.share(0.3)).sets
        examples = Explanations({said.kind: Listing(first)})
        if _some_fit(said, first) and case.establishes(examples):
            case.ledger.settle("count", "recount", partial(_some_exist, said, first))
            return
        if (sets := truth.sets(said.kind)) is not None:
            case.ledger.settle("count", "recount", partial(_some_exist, said, sets))
    elif (found := truth.sizes(said.kind)) is not None:
        oracle, sizes = found
        case.ledger.settle("count", oracle, partial(_sizes_agree, said, sizes))


def _shares_agree(
    names: Sequence[str],
    measure: str,
    said: Mapping[int, Fraction],
    true: Sequence[Fraction],
    allowed: Fraction,
) -> str:
    """A feature that the claim leaves out is claimed to be 0."""
    for index, (name, value) in enumerate(zip(names, true, strict=True)):
        stated = said.get(index, Fraction(0))
        if abs(stated - value) > allowed:
            raise RefutedError(
                f"the {measure.upper()} of {literal(name)} is {approximate(value, 9)}, "
                f"not {approximate(stated, 9)}",
                feature=name,
                **{measure: format_ratio(value)},
            )
    return f"every {measure.upper()} is within {format_number(allowed)} of the true value"


def _check_shares(case: Case, said: StatedShares, true: Confirmed, tolerance: Fraction) -> None:
    for key, stated in said.by_key.items():
        measure = key.removesuffix("_exact")
        within = partial(_shares_agree, case.names, measure, stated, getattr(true.shares, measure))
        if key != measure:
            case.ledger.settle(key, "recount", partial(within, Fraction(0)))
            continue
        if said.margin is not None:
            case.ledger.settle(f"{key}-margin", "recount", partial(within, said.margin))
        # The writer's margin must not stand in for the user's tolerance. But an estimate that is
        # beyond the tolerance has said nothing false.
        if said.estimate:
            try:
                within(tolerance)
            except RefutedError as error:
                case.ledger.leave_open(key, f"an estimate, and not within the tolerance: {error}")
                continue
        case.ledger.settle(key, "recount", partial(within, tolerance))


def _necessary_agree(names: Sequence[str], said: int, true: Confirmed) -> str:
    necessary = mask_of(index for index, share in enumerate(true.shares.ffa) if share == 1)
    if wrong := members(said ^ necessary):
        name = names[wrong[0]]
        if said >> wrong[0] & 1:
            raise RefutedError(f"{literal(name)} is not in every AXp", feature=name)
        raise RefutedError(f"{literal(name)} is in every AXp, and is not listed", feature=name)
    return "the features in every AXp are as stated"


def _irrelevant_agree(names: Sequence[str], said: int, undecided: int, true: Confirmed) -> str:
    irrelevant = mask_of(index for index, share in enumerate(true.shares.ffa) if share == 0)
    if wrong := members((said ^ irrelevant) & ~undecided):
        name = names[wrong[0]]
        if said >> wrong[0] & 1:
            raise RefutedError(f"{literal(name)} is in an AXp", feature=name)
        raise RefutedError(f"{literal(name)} is in no AXp, and is not listed", feature=name)
    return "the features in no AXp are as stated"


def _check_roles(case: Case, said: StatedRoles, true: Confirmed) -> None:
    if said.necessary is not None:
        check = partial(_necessary_agree, case.names, said.necessary, true)
        case.ledger.settle("necessary", "recount", check)
    if said.irrelevant is not None:
        check = partial(_irrelevant_agree, case.names, said.irrelevant, said.undecided, true)
        case.ledger.settle("irrelevant", "recount", check)


def _policies_agree(names: Sequence[str], said: Sequence[Forbid | MaxSize], true: Confirmed) -> str:
    smallest = true.smallest
    for policy in said:
        if isinstance(policy, Forbid):
            name = names[policy.feature]
            kept = true.shares.ffa[policy.feature] == 0
            if kept != policy.kept:
                where = "no AXp" if kept else "an AXp"
                raise RefutedError(f"{literal(name)} is in {where}", feature=name)
        elif (smallest.bit_count() <= policy.most) != policy.kept:
            raise RefutedError(
                f"the smallest AXp has {plural(smallest.bit_count(), 'feature')}",
                explanation=list(select(names, smallest)),
            )
    return "each policy is kept or breached as stated"


def check_values(case: Case, claim: Stated, truth: Truth, tolerance: Fraction) -> None:
    if claim.sizes:
        _check_sizes(case, claim.sizes, truth)
    if not (claim.shares or claim.roles or claim.policies):
        return
    if (true := truth.confirmed) is None:
        return
    if claim.shares:
        _check_shares(case, claim.shares, true, tolerance)
    if claim.roles:
        _check_roles(case, claim.roles, true)
    if claim.policies:
        check = partial(_policies_agree, case.names, claim.policies, true)
        case.ledger.settle("policies", "recount", check)
