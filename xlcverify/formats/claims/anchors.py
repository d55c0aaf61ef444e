"""A rule with ranges: the keys of its record, and the objects of anchor-exp and alibi as such records."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from xlcverify.formats import strict_json as js
from xlcverify.formats.claims.keys import Keys
from xlcverify.formats.claims.stated import StatedAnchor
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

MAX_CONDITIONS = 1_000


def _conditions(value: object) -> tuple[str, ...]:
    """A list, or one text as the libraries' examples print it."""
    if isinstance(value, str):
        value = value.split(" AND ") if value.strip() else []
    texts = js.sequence(value)
    if len(texts) > MAX_CONDITIONS:
        raise InputError(f"it has over {MAX_CONDITIONS:,} conditions; give one row's rule")
    return tuple(map(js.text, texts))


def _share(value: object) -> Fraction:
    share = js.number(value)
    if not 0 <= share <= 1:
        raise InputError(f"{quoted(value)} is not from 0 to 1; give a share, such as 0.95")
    return share


def read_anchor(keys: Keys) -> StatedAnchor | None:
    conditions = keys.take("anchor", _conditions)
    if conditions is None:
        return None
    precision, threshold = keys.take("precision", _share), keys.take("threshold", _share)
    sufficient = keys.take("sufficient", js.flag)
    if sufficient is False:
        raise InputError("'sufficient' is false, which is no claim about a rule; remove it")
    if precision is None and threshold is None and sufficient is None:
        raise InputError(
            "an 'anchor' claims nothing alone; add a 'precision', a 'threshold' or \"sufficient\": true"
        )
    if keys.has("explanation", "policies", "no_flip"):
        raise InputError("an 'anchor' is a claim of its own; give it another line")
    if keys.has("delta"):
        raise InputError(
            "Anchor's 'delta' is the chance that its sampling misleads; "
            "remove it, and give the least precision as 'threshold'"
        )
    keys.take("coverage", _share)  # It is of the writer's data, and says nothing of the model.
    return StatedAnchor(conditions, precision, threshold, bool(sufficient))


def _of_alibi(meta: Mapping[str, Any], data: Mapping[str, Any]) -> dict[str, Any]:
    """Where no rule reached the threshold, alibi gives its best, and does not claim that it does."""
    precision = data.get("precision")
    threshold = js.mapping(meta.get("params") or {}).get("threshold")
    if precision is not None and threshold is not None and _share(precision) < _share(threshold):
        threshold = None
    return {"anchor": data["anchor"], "precision": precision, "threshold": threshold}


def as_anchor_record(item: Any, number: int) -> Any:
    """An explanation of either library, or alibi's JSON, as a record. Anything else stays as it is.

    They do not say which row they are about, so the first is about row 1, and so on.
    """
    if hasattr(item, "exp_map") and hasattr(item, "names"):
        return {"row": number, "anchor": item.names(), "precision": item.precision()}
    parts = item if isinstance(item, Mapping) else getattr(item, "__dict__", {})
    meta, data = parts.get("meta"), parts.get("data")
    if not (isinstance(meta, Mapping) and isinstance(data, Mapping) and "anchor" in data):
        return item
    others = {key: value for key, value in parts.items() if key not in ("meta", "data")}
    return {"row": number, **(others if parts is item else {}), **_of_alibi(meta, data)}


def is_anchor_object(item: object) -> bool:
    return hasattr(item, "exp_map") or (hasattr(item, "meta") and hasattr(item, "anchor"))
