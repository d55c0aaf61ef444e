"""The count of AXps, and each feature's FFA and WFFA.

A feature's FFA is the share of the AXps that hold it. Its WFFA is the same, with each AXp counted
as one over its size. Both follow from a *tally* of all the AXps. A list is tallied only if each set
in it is an AXp, none is repeated and none is missing, so that it is exactly the set of AXps. A row
that is *counted* has no such list, and its tally comes from the model alone ("path_counts").
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from fractions import Fraction
from itertools import chain, groupby
from math import gcd, lcm
from typing import NamedTuple

from xlcverify.checker.explanations import NameLists
from xlcverify.checker.findings import Record, json_number, need, typed


class Tally(NamedTuple):
    """The number of AXps, and for each feature, how many of each size hold it."""

    axps: int
    holding: Mapping[str, Counter[int]]

    def times(self) -> dict[str, int]:
        return {name: sum(by_size.values()) for name, by_size in self.holding.items()}


def tally_of_list(names: Collection[str], axps: NameLists) -> Tally:
    holding: dict[str, Counter[int]] = {name: Counter() for name in names}
    for size, of_that_size in groupby(sorted(axps, key=len), key=len):
        for name, times in Counter(chain.from_iterable(of_that_size)).items():
            holding[name][size] = times
    return Tally(len(axps), holding)


def ffa_of(tally: Tally) -> dict[str, Fraction]:
    return {name: Fraction(times, tally.axps) for name, times in tally.times().items()}


def check_attribution(result: Record, tally: Tally) -> None:
    count = tally.axps
    need(result["count"] in (None, str(count)), f"count: there are {count} AXps")

    times = tally.times()
    check_shares(result, "ffa", times, count)

    unit = lcm(*set().union(*tally.holding.values()))  # Every size divides it.
    weighted = {
        name: sum(axps * (unit // size) for size, axps in by_size.items())
        for name, by_size in tally.holding.items()
    }
    check_shares(result, "wffa", weighted, count * unit)

    if result["exact"]:
        for key in ("count", "ffa_exact", "wffa_exact"):
            need(result[key] is not None, f"{key}: null, though the record is exact")
        roles = {
            "necessary": [name for name in times if times[name] == count],
            "irrelevant": [name for name in times if times[name] == 0],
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
