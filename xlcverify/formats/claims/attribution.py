"""The keys that speak of all of a row's AXps: attributions, roles and policies."""

import csv
import re
from dataclasses import replace
from functools import partial

from xlcverify.formats import strict_json as js
from xlcverify.formats.claims.features import by_feature, feature_set, first_name, index_of
from xlcverify.formats.claims.keys import Keys
from xlcverify.formats.claims.no_flip import about_columns
from xlcverify.formats.claims.stated import Forbid, MaxSize, StatedNoFlip, StatedRoles, StatedShares
from xlcverify.model.classifier import Model
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

Policy = Forbid | MaxSize | StatedNoFlip

_MAX_SIZE = re.compile(r"max-size ([0-9]{1,18})")


def _exactness(keys: Keys) -> bool | None:
    """``exact`` is a statement about the other keys, which are then checked as it says."""
    exact = keys.take("exact", js.flag)
    if exact and not keys.has("ffa", "wffa", "ffa_exact", "wffa_exact", "count"):
        raise InputError("'exact' has no attribution or count to speak of; add one, or remove it")
    if exact and keys.has("margin"):
        raise InputError("'exact' is true, but a 'margin' is for an estimate; remove one of them")
    for key in ("ffa_exact", "wffa_exact", "count"):
        if exact is False and keys.has(key):
            raise InputError(f"'exact' is false, but '{key}' is an exact value; remove one of them")
    return exact


def read_shares(model: Model, keys: Keys) -> StatedShares | None:
    exact = _exactness(keys)
    by_key = {}
    for key in ("ffa", "wffa", "ffa_exact", "wffa_exact"):
        if (shares := keys.take(key, partial(by_feature, model, js.number))) is not None:
            by_key[key] = shares
    if not by_key:
        return None
    margin = keys.take("margin", js.number) if keys.has("ffa", "wffa") else None
    if margin is not None and margin < 0:
        raise InputError("'margin' is below 0; correct it")
    return StatedShares(by_key, estimate=exact is False or margin is not None, margin=margin)


def read_roles(model: Model, keys: Keys) -> StatedRoles | None:
    read = partial(feature_set, model)
    necessary = keys.take("necessary", read)
    irrelevant = keys.take("irrelevant", read)
    if irrelevant is None:
        return None if necessary is None else StatedRoles(necessary, None, 0)
    undecided = keys.take("undecided", read) or 0
    if decided := undecided & (irrelevant | (necessary or 0)):
        raise InputError(
            f"{first_name(model, decided)} is 'undecided', and also 'necessary' or 'irrelevant'; "
            "keep it in one list"
        )
    if undecided and keys.take("exact", js.flag):
        raise InputError("'exact' is true, but some features are 'undecided'; correct one of them")
    return StatedRoles(necessary, irrelevant, undecided)


def _names_in(line: str) -> list[str]:
    try:
        return next(csv.reader([line], strict=True), [])
    except csv.Error:
        raise InputError(f"cannot read the names {quoted(line)}; write them as CSV") from None


def _policy(model: Model, whole: Model, policy: str, *, kept: bool) -> Policy:
    kind, _, rest = policy.partition(" ")
    if kind == "no-flip":
        return about_columns(whole, _names_in(rest), flips=not kept)
    if kind == "forbid" and rest in model.feature_names:
        return Forbid(index_of(model, rest), kept)
    if kind == "forbid":  # What is no feature of the row is in no AXp, and changes no decision.
        return about_columns(whole, [rest], flips=not kept)
    if match := _MAX_SIZE.fullmatch(policy):
        return MaxSize(int(match[1]), kept)
    raise InputError(
        f"unknown policy {quoted(policy)}; write 'forbid NAME', 'max-size N' or 'no-flip A,B'"
    )


def decided_policies(model: Model, whole: Model, values: object) -> list[Policy]:
    """With text, ``model`` is that of the row's own terms, and ``whole`` the one with the documents."""
    policies = []
    for value in js.sequence(values):
        ruling = js.record(value, ["policy", "status"], ["detail"])
        status = js.choice(ruling["status"], ["kept", "breached", "undecided"])
        policy = _policy(model, whole, js.text(ruling["policy"]), kept=status == "kept")
        if status != "undecided":
            policies.append(policy)
        elif isinstance(policy, StatedNoFlip):
            policies.append(replace(policy, flips=None))
    return policies
