"""The count of AXps, and each feature's FFA and WFFA.

A feature's FFA is the share of the AXps that hold it. Its WFFA is the same, with each AXp counted
as one over its size. A row is accepted only if each listed set is an AXp, none is repeated and none
is missing. The list is then exactly the set of AXps, so these recounts are the definitions.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from itertools import chain
from math import gcd, lcm

from xlcverify.checker.explanations import NameLists
from xlcverify.checker.findings import Record, json_number, need, typed


def check_attribution(result: Record, names: Collection[str], axps: NameLists) -> None:
    count = len(axps)
    need(result["count"] in (None, str(count)), f"count: there are {count} AXps")

    seen = Counter(chain.from_iterable(axps))
    times = {name: seen[name] for name in names}
    check_shares(result, "ffa", times, count)

    unit = lcm(*{len(axp) for axp in axps if axp})
    weighted = dict.fromkeys(names, 0)
    for axp in filter(None, axps):
        weight = unit // len(axp)
        for name in axp:
            weighted[name] += weight
    check_shares(result, "wffa", weighted, count * unit)

    if result["exact"]:
        for key in ("count", "ffa_exact", "wffa_exact"):
            need(result[key] is not None, f"{key}: null, though the record is exact")
        roles = {
            "necessary": [name for name in names if times[name] == count],
            "irrelevant": [name for name in names if times[name] == 0],
            "undecided": [],
        }
        for key, members in roles.items():
            need(sorted(typed(result[key], list)) == sorted(members), f"{key}: wrong")


def check_shares(result: Record, key: str, parts: Mapping[str, int], total: int) -> None:
    """Each feature's share is its part of the total, as p/q and as the nearest float."""
    ratios = {}
    for name, part in parts.items():
        common = gcd(part, total)
        ratios[name] = f"{part // common}/{total // common}"
    need(result[f"{key}_exact"] in (None, ratios), f"{key}_exact: a recount differs")

    if result["exact"]:
        stated = {name: json_number(share) for name, share in typed(result[key], dict).items()}
        nearest = {name: part / total for name, part in parts.items()}  # Correctly rounded.
        need(stated == nearest, f"{key}: a recount differs")
