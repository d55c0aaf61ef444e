"""The keys that list or count explanations."""

from functools import partial, reduce
from operator import or_

from xlcverify.claims.statements import KIND_NAMES, Kind, Listing
from xlcverify.formats import strict_json as js
from xlcverify.formats.claims.features import cells, feature_sets, first_name
from xlcverify.formats.claims.keys import Keys
from xlcverify.formats.claims.stated import StatedLists, StatedSizes, StatedWitness
from xlcverify.model.classifier import Model
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted


def kind_named(value: object) -> Kind:
    return js.choice(value, list(KIND_NAMES))


def list_minimality(value: object) -> str:
    return js.choice(value, ["subset", "smallest"])


def _size(value: object) -> int:
    number = js.number(value)
    if number < 0 or number.denominator != 1:
        raise InputError(f"expected a whole number of 0 or more, found {quoted(value)}")
    return int(number)


def _sets_by_kind(model: Model, keys: Keys) -> dict[Kind, list[int]]:
    read = partial(feature_sets, model)
    found: dict[Kind, list[int]] = {}
    for kind in KIND_NAMES:
        if (sets := keys.take(f"{kind}s", read)) is not None:
            found[kind] = sets
            keys.says("kind", kind_named, kind)
    if (sets := keys.take("explanations", read)) is not None:
        kind = keys.take("kind", kind_named) or "axp"
        if kind in found:
            raise InputError(f"'{kind}s' and 'explanations' are the same list; keep one")
        found[kind] = sets
    return found


def _listings(model: Model, keys: Keys) -> dict[Kind, Listing]:
    found = _sets_by_kind(model, keys)
    if not found:
        return {}
    complete = keys.take("complete", js.flag)
    # As in a record of certify, 'minimal' speaks of the PAXp that stands beside 'axps' and 'cxps'.
    smallest = False
    if keys.has("explanations") or not keys.has("explanation"):
        smallest = keys.take("minimal", list_minimality) == "smallest"
    listings = {}
    for kind, sets in found.items():
        if sets or complete:
            listings[kind] = Listing(sets, bool(complete), smallest and bool(sets))
        elif complete is None:
            # It might mean that there are none. With "complete": false, it is that none was found.
            raise InputError(
                f'an empty list of {KIND_NAMES[kind]}s without "complete": true claims nothing; '
                "add that, or remove the list"
            )
    return listings


def _witnesses(model: Model, values: object) -> list[StatedWitness]:
    witnesses = []
    for value in js.sequence(values):
        witness = js.record(value, ["changes"], ["prediction"])
        label = model.class_named(witness["prediction"]) if "prediction" in witness else None
        witnesses.append(StatedWitness(cells(model, witness["changes"]), label))
    return witnesses


def read_lists(model: Model, keys: Keys) -> StatedLists:
    listings = _listings(model, keys)
    cxps = list(listings["cxp"].sets) if "cxp" in listings else []

    changes = keys.take("changes", partial(cells, model)) or {}
    if changes and not cxps:
        raise InputError("'changes' claims nothing without a CXp; add one, or remove it")
    if unused := mask_of(changes) & ~reduce(or_, cxps, 0):
        raise InputError(
            f"'changes' has {first_name(model, unused)}, which is in no listed CXp; remove it"
        )

    witnesses = keys.take("witnesses", partial(_witnesses, model)) or []
    if witnesses and [mask_of(witness.changes) for witness in witnesses] != cxps:
        raise InputError(
            "'witnesses' needs, for each CXp, a cell for just its features; correct it"
        )
    return StatedLists(listings, changes, witnesses)


def read_sizes(keys: Keys, *, of_attribution: bool) -> StatedSizes | None:
    """The count ``of_attribution`` is of all the AXps, whether or not they are listed."""
    numbers = {}
    for key in ("count", "smallest", "largest"):
        if (number := keys.take(key, _size)) is not None:
            numbers[key] = number
    if not numbers:
        return None
    kind = keys.take("kind", kind_named) or "axp"
    complete = keys.take("complete", js.flag)
    if not keys.has("explanation"):
        keys.says("minimal", list_minimality, "subset")
    if complete or of_attribution or "count" not in numbers:
        return StatedSizes(kind, numbers, of_all=True)
    # What is left must be the summary of a search that was cut short.
    if complete is None or not numbers["count"] or keys.has("explanations", f"{kind}s"):
        raise InputError(
            'a count without "complete": true claims nothing; add that, or remove the count'
        )
    return StatedSizes(kind, numbers, of_all=False)
