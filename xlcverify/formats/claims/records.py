"""From one record to the claim that it states, with every key accounted for."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from xlcverify.formats import strict_json as js
from xlcverify.formats.claims.advice import read_action, read_inflated
from xlcverify.formats.claims.anchors import as_anchor_record, read_anchor
from xlcverify.formats.claims.attribution import decided_policies, read_roles, read_shares
from xlcverify.formats.claims.columns import record_in_view
from xlcverify.formats.claims.counterfactuals import has_changes_alone, read_counterfactual
from xlcverify.formats.claims.features import by_feature, cell
from xlcverify.formats.claims.keys import Keys
from xlcverify.formats.claims.lists import kind_named, read_lists, read_sizes
from xlcverify.formats.claims.no_flip import read_no_flip
from xlcverify.formats.claims.reasons import precision_beside, read_reasons
from xlcverify.formats.claims.stated import Ends, Stated, StatedLists, StatedNoFlip
from xlcverify.model.classifier import Model
from xlcverify.model.rows import Row
from xlcverify.model.text.words import stated_domain
from xlcverify.model.view import view_of, without_constraints
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted

InRow = Callable[[int], Row | None]
"""For a model with text or links: a row over its features, if there is such a row and it can be read."""


def _ends(value: object) -> Ends:
    ends = js.sequence(value)
    if len(ends) != 2:
        raise InputError("give [lower, upper] for each feature")
    return Ends(js.number(ends[0]), js.number(ends[1]))


def _error(value: object) -> str | None:
    """Some tools write false or an empty text where there is no error."""
    if value is False or value == "":
        return None
    return (
        f"it has the error {quoted(value)} in place of a claim; "
        "explain the row again, or remove the line"
    )


def _claim(whole: Model, in_row: InRow, number: int, place: str, keys: Keys) -> Stated:
    row = keys.take("row", js.row_number)
    if row is None:
        raise InputError("'row' is required; add it, counting from 1")
    if error := keys.take("error", _error):
        return Stated(number=number, place=place, row=row, error=error)
    model = view_of(whole)
    if whole.has_text or whole.dependence.links:
        if (own := in_row(row)) is None:
            return Stated(number=number, place=place, row=row, error="its row cannot be read")
        model = own.model
    if whole.has_text:
        keys.says("text_domain", js.text, str(stated_domain(whole)))

    anchor, counterfactual = read_anchor(keys), read_counterfactual(whole, keys)
    action = read_action(model, keys, whole)
    shares = read_shares(model, keys)
    reasons = read_reasons(model, keys)
    lists, sizes = StatedLists(), None
    if action is None:
        lists = lists if counterfactual else read_lists(model, keys)
        attribution = shares is not None or keys.says("exact", js.flag, True)
        sizes = read_sizes(keys, of_attribution=attribution)
    policies = keys.take("policies", partial(decided_policies, model, whole)) or []
    if no_flip := keys.take("no_flip", partial(read_no_flip, model, whole)):
        policies.append(no_flip)
    claim = Stated(
        number=number,
        place=place,
        row=row,
        id=keys.take("id", cell),
        bounds=keys.take("bounds", partial(by_feature, model, _ends)),
        prediction=keys.take("prediction", model.class_named),
        versus=keys.take("versus", model.class_named),
        lists=lists,
        conditions=keys.take("conditions", partial(by_feature, model, js.text)) or {},
        inflated=read_inflated(model, keys, lists.listings.get("axp")),
        action=action,
        anchor=anchor,
        counterfactual=counterfactual,
        sizes=sizes,
        shares=shares,
        roles=read_roles(model, keys),
        policies=[policy for policy in policies if not isinstance(policy, StatedNoFlip)],
        no_flips=[policy for policy in policies if isinstance(policy, StatedNoFlip)],
        precision=precision_beside(model, keys, reasons),
        reasons=reasons,
    )

    rules_on_flips = any(said.flips is not None for said in claim.no_flips)
    about_axps = any((shares, claim.roles, claim.inflated, claim.policies, rules_on_flips))
    if about_axps:
        keys.says("kind", kind_named, "axp")
    keys.says("complete", js.flag, False)  # It says only that no list is known to be whole.
    if not any(
        (
            about_axps,
            claim.listings,
            sizes,
            action,
            anchor,
            counterfactual,
            claim.precision,
            reasons,
        )
    ):
        raise InputError(
            "the record claims nothing; give it 'explanations', 'ffa' or 'explanation'"
        )
    keys.require_all_taken()
    return claim


def from_record(model: Model, in_row: InRow, number: int, place: str, item: object) -> Stated:
    """A record with policies is about the model without its links and exclusions."""
    with located(place):
        record: Mapping[str, Any] = js.mapping(as_anchor_record(item, number))
    is_in_turn = not (isinstance(item, Mapping) and "row" in item)
    is_unconstrained = model.is_constrained and bool(
        record.get("policies") or record.get("no_flip")
    )
    if is_unconstrained:
        model = without_constraints(model)
    elif (
        model.dependence.links
        and record.get("row") is not None
        and not has_changes_alone(Keys(record))
    ):
        with located(place):
            own = in_row(js.row_number(record["row"]))
            record = record if own is None else record_in_view(own, record)
    keys = Keys(record)
    skipped = keys.skipped()
    try:
        claim = _claim(model, in_row, number, place, keys)
    except InputError as error:
        # A misspelt key is often the real cause.
        also = f"; {skipped}" if skipped else ""
        raise InputError(f"{place}: {error}{also}") from None
    claim = replace(claim, is_unconstrained=is_unconstrained, is_in_turn=is_in_turn)
    return replace(claim, notes=(skipped,)) if skipped else claim
