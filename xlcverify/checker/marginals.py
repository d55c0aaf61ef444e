"""How a free feature's term is distributed in a stored table.

A precision and a shortfall may refer to one. Features are independent.
"""

from __future__ import annotations

import hashlib
import json
from fractions import Fraction
from typing import NamedTuple

from xlcverify.checker.arithmetic import ratio_text
from xlcverify.checker.features import Cell, Feature
from xlcverify.checker.findings import MALFORMED, need, parse_json, typed
from xlcverify.checker.model import Model
from xlcverify.checker.spreads import Spread


class Count(NamedTuple):
    cell: Cell
    times: int


class Marginals:
    """For each feature, the cells of a table with the number of times that each is there."""

    def __init__(self, counts: dict[str, list[Count]], fingerprint: str) -> None:
        self.counts = counts
        self.fingerprint = fingerprint
        self.known_spreads: dict[Feature, list[Spread]] = {}
        self.known_means: dict[Feature, Fraction] = {}

    def spreads(self, feature: Feature) -> list[Spread]:
        """A number beyond the bounds is scored by the outer piece."""
        if feature not in self.known_spreads:
            found = []
            for cell, times in self.counts[feature.name]:
                term = feature.read(cell).term
                found.append(Spread(term, term, times))
            self.known_spreads[feature] = found
        return self.known_spreads[feature]

    def mean_term(self, feature: Feature) -> Fraction:
        if feature not in self.known_means:
            spreads = self.spreads(feature)
            total = sum(spread.start * spread.mass for spread in spreads)
            self.known_means[feature] = Fraction(total, sum(spread.mass for spread in spreads))
        return self.known_means[feature]


def read_marginals(data: bytes, model: Model) -> Marginals:
    model = model.of_features()
    columns = typed(parse_json(data)["counts"], list)
    need(len(columns) == len(model.features), "counts: not one list a feature", MALFORMED)
    counts = {}
    for name, column in zip(model.features, columns):
        counts[name] = [Count(cell, typed(times, int)) for cell, times in column]
        all_times = [count.times for count in counts[name]]
        need(sum(all_times) > 0 and min(all_times) >= 0, "bad counts", MALFORMED)
    return Marginals(counts, counts_fingerprint(counts, model))


def counts_fingerprint(counts: dict[str, list[Count]], model: Model) -> str:
    """It does not depend on the order of the table's rows. Refuses a cell outside the domain."""
    columns = []
    for name, feature in model.features.items():
        pairs = [[feature.read(cell).value, times] for cell, times in counts[name]]
        columns.append(sorted(json.dumps(pair, default=ratio_text) for pair in pairs))
    return hashlib.sha256(json.dumps(columns).encode()).hexdigest()
