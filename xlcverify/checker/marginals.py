"""How a free feature's term is distributed: uniformly over its domain, or as in a stored table.

These are the definitions that a precision and a shortfall refer to. Features are independent.
"""

from __future__ import annotations

import hashlib
import json
from fractions import Fraction
from typing import NamedTuple

from xlcverify.checker.arithmetic import ratio_text
from xlcverify.checker.curves import CurvedFeature
from xlcverify.checker.features import (
    BinnedFeature,
    Cell,
    Feature,
    NumericFeature,
    present,
)
from xlcverify.checker.findings import MALFORMED, UNCONFIRMED, need, parse_json, typed
from xlcverify.checker.model import Model

MOST_SUMS = 2**19  # In one half of a recount.
TOO_LARGE_TO_RECOUNT = "precision: too large to recount"


class Stretch(NamedTuple):
    """Terms spread evenly from `start` to `stop`, which may be equal, with a relative probability."""

    start: Fraction
    stop: Fraction
    mass: Fraction | int


class Count(NamedTuple):
    cell: Cell
    times: int


class Marginals:
    """For each feature, the cells of a table with the number of times that each is there."""

    def __init__(self, counts: dict[str, list[Count]], fingerprint: str) -> None:
        self.counts = counts
        self.fingerprint = fingerprint
        self.known_stretches: dict[Feature, list[Stretch]] = {}
        self.known_means: dict[Feature, Fraction] = {}

    def stretches(self, feature: Feature) -> list[Stretch]:
        """A number beyond the bounds is scored by the outer piece."""
        if feature not in self.known_stretches:
            found = []
            for cell, times in self.counts[feature.name]:
                term = feature.read(cell).term
                found.append(Stretch(term, term, times))
            self.known_stretches[feature] = found
        return self.known_stretches[feature]

    def mean_term(self, feature: Feature) -> Fraction:
        if feature not in self.known_means:
            stretches = self.stretches(feature)
            total = sum(stretch.start * stretch.mass for stretch in stretches)
            self.known_means[feature] = Fraction(total, sum(stretch.mass for stretch in stretches))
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


def uniform_stretches(feature: Feature) -> list[Stretch]:
    """Categories, bins, codes and the missing value count alike. Beside an interval the last two
    have probability 0, and it is uniform by length, or over its whole numbers for an integer."""
    if not isinstance(feature, NumericFeature):
        terms = feature.extreme_terms()  # A categorical feature gives every one.
    elif isinstance(feature, BinnedFeature):
        terms = [*feature.codes.values(), *present(feature.missing)]
        terms += [piece.term_at(piece.lower.at) for piece in feature.pieces]
    else:
        return interval_stretches(feature)
    return [Stretch(term, term, 1) for term in terms]


def interval_stretches(feature: NumericFeature) -> list[Stretch]:
    spans = [
        (piece, Fraction(piece.lower.at), Fraction(piece.upper.at)) for piece in feature.pieces
    ]
    length = sum(upper - lower for _, lower, upper in spans)
    if length and not feature.grid.integer:
        need(not isinstance(feature, CurvedFeature), TOO_LARGE_TO_RECOUNT, UNCONFIRMED)
        return [
            Stretch(piece.term_at(lower), piece.term_at(upper), upper - lower)
            for piece, lower, upper in spans
            if lower < upper
        ]

    need(length < MOST_SUMS, TOO_LARGE_TO_RECOUNT, UNCONFIRMED)
    terms = {}  # By value, since two pieces of a curve can share one.
    for piece, lower, upper in spans:
        for step in range(int(upper - lower) + 1):
            value = lower + step
            if value not in feature.codes:
                terms[value] = piece.term_at(value)
    return [Stretch(term, term, 1) for term in terms.values()]
