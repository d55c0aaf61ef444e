"""The right answers, by brute force from the definitions.

This reads the model file's content itself, and uses none of the model's, engine's or oracles' code.
"""

import math
import struct
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product
from typing import Any

from xlcverify.fuzzing.curve_reference import Unrounded, curve_values, rounded

Entry = dict[str, Any]
_Part = tuple[Fraction, Fraction, Fraction]  # A least and a greatest term, and their weight.

MOST_LISTED = 9
_MOST_PATTERNS = 5_000


def number_in(cell: str, inputs: str) -> Fraction:
    if inputs == "decimal":
        return Fraction(cell)
    x = float(Fraction(cell))
    return Fraction(x if inputs == "float64" else struct.unpack("f", struct.pack("f", x))[0])


def as_term(value: Fraction) -> Fraction:
    return rounded(value) if isinstance(value, Unrounded) else value


class Term:
    """One feature's term, over its domain as widened to take in the row's ``cell``."""

    def __init__(self, entry: Entry, inputs: str, cell: str | None) -> None:
        self.entry, self._inputs = entry, entry.get("inputs", inputs)
        self.codes = {Fraction(c): Fraction(w) for c, w in entry.get("special", {}).items()}
        self.pieces = [
            [Fraction(piece.get(key, 0)) for key in ("lower", "upper", "weight", "offset")]
            for piece in entry.get("pieces", [entry] if entry["kind"] == "real" else [])
        ]
        self.widened, reach = False, None
        if (
            self.pieces
            and cell is not None
            and (x := number_in(cell, self._inputs)) not in self.codes
        ):
            first, last = self.pieces[0], self.pieces[-1]
            self.widened, reach = not first[0] <= x <= last[1], x
            first[0], last[1] = min(first[0], x), max(last[1], x)
        self._curve: dict[Fraction, Unrounded] = {}
        if entry["kind"] == "curved":
            self.pieces, self._curve = [], curve_values(entry, reach)
        self.own = self.at(cell)
        weights = entry.get("weights", ())
        listed = weights.values() if isinstance(weights, dict) else weights
        extras = (entry[key] for key in ("other", "missing") if key in entry)
        self._atoms = [*map(Fraction, (*listed, *extras)), *self.codes.values()]
        ends = [w * x + c for low, high, w, c in self.pieces for x in (low, high)]
        self.extremes = [*self._atoms, *ends, *self._curve.values()]
        terms = [*map(as_term, self.extremes)]
        self.least, self.most = min(terms), max(terms)

    def at(self, cell: str | None) -> Fraction:
        return as_term(self.unrounded_at(cell))

    def unrounded_at(self, cell: str | None) -> Fraction:
        entry = self.entry
        if cell is None:
            return Fraction(entry["missing"])
        if entry["kind"] == "categorical":
            return Fraction(entry["weights"].get(cell, entry.get("other")))
        if (x := number_in(cell, self._inputs)) in self.codes:
            return self.codes[x]
        if entry["kind"] == "curved":
            return self._curve[x]
        if entry["kind"] == "binned":
            left = entry.get("closed", "left") == "left"
            passed = sum(x >= e if left else x > e for e in map(Fraction, entry["edges"]))
            return Fraction(entry["weights"][passed])
        (term,) = (w * x + c for low, high, w, c in self.pieces if low <= x <= high)
        return term

    @property
    def turns(self) -> bool:
        """Does a curve have a higher or a lower value inside than at its bounds?"""
        values = list(self._curve.values())
        return bool(values) and {min(values), max(values)} != {values[0], values[-1]}

    @cached_property
    def uniform(self) -> list[_Part]:
        terms = [*map(rounded, self._curve.values())] or self._atoms
        if self.pieces and self.entry.get("integer"):
            terms = [
                w * x + c
                for low, high, w, c in self.pieces
                for x in range(int(low), int(high) + 1)
                if x not in self.codes
            ]
        elif any(low < high for low, high, _, _ in self.pieces):
            ends = ((w * a + c, w * b + c, b - a) for a, b, w, c in self.pieces if a < b)
            return [(min(one, other), max(one, other), length) for one, other, length in ends]
        elif self.pieces:
            terms = [w * low + c for low, _, w, c in self.pieces]
        return [(term, term, Fraction(times)) for term, times in Counter(terms).items()]


def terms_of(document: Entry, cells: Sequence[str | None]) -> list[Term]:
    inputs = document.get("inputs", "decimal")
    return [Term(e, inputs, cell) for e, cell in zip(document["features"], cells, strict=True)]


def subsets(places: Sequence[int]) -> Iterator[int]:
    for size in range(len(places) + 1):
        yield from (sum(1 << place for place in some) for some in combinations(places, size))


def _share_below(limit: Fraction, widths: Sequence[Fraction]) -> Fraction:
    """The share of a box that lies below a plane, by inclusion and exclusion of its corners."""
    corners = (c for size in range(len(widths) + 1) for c in combinations(widths, size))
    volume = sum((-1) ** len(c) * max(Fraction(0), limit - sum(c)) ** len(widths) for c in corners)
    return Fraction(volume, math.factorial(len(widths))) / math.prod(widths)


class Truth:
    """One row's prediction and explanations. Sets are bit masks, and only ``active`` features are in any."""

    prediction: str
    everything: int
    active: list[int]
    widened: bool

    def suffices(self, fixed: int) -> bool:
        raise NotImplementedError

    @property
    def listable(self) -> bool:
        return len(self.active) <= MOST_LISTED

    @cached_property
    def sets(self) -> dict[str, list[int]]:
        """By kind, smallest first."""
        keeps = {fixed: self.suffices(fixed) for fixed in subsets(self.active)}
        whole, bits = max(keeps), [1 << place for place in self.active]
        holds = {"axp": keeps, "cxp": {freed: not keeps[whole ^ freed] for freed in keeps}}
        return {
            kind: [s for s in ok if ok[s] and not any(ok[s ^ bit] for bit in bits if s & bit)]
            for kind, ok in holds.items()
        }


class BinaryTruth(Truth):
    """Of a binary additive model, whose worst case is each free term's extreme."""

    def __init__(self, document: Entry, cells: Sequence[str | None]) -> None:
        self.terms = terms_of(document, cells)
        self.everything = (1 << len(cells)) - 1
        self._bias, self._tie = Fraction(document["bias"]), document.get("tie") == "positive"
        self.score = self._bias + sum(term.own for term in self.terms)
        self.positive = self._is_positive(self.score)
        self.widened = any(term.widened for term in self.terms)
        self.prediction = document["classes"][self.positive]
        self.losses = [(t.least if self.positive else t.most) - t.own for t in self.terms]
        self.active = [place for place, loss in enumerate(self.losses) if loss]
        self._precisions: dict[int, Fraction] = {}

    def _is_positive(self, score: Fraction) -> bool:
        return score > 0 or (score == 0 and self._tie)

    def _keeps(self, score: Fraction) -> bool:
        return self._is_positive(score) == self.positive

    def keeps_at(self, cells: Sequence[str | None]) -> bool:
        pairs = zip(self.terms, cells, strict=True)
        return self._keeps(self._bias + sum(term.at(cell) for term, cell in pairs))

    def worst(self, fixed: int) -> Fraction:
        return self.score + sum(self.losses[i] for i in self.active if not fixed >> i & 1)

    def suffices(self, fixed: int) -> bool:
        return self._keeps(self.worst(fixed))

    @cached_property
    def attribution(self) -> tuple[int, list[Fraction], list[Fraction]] | None:
        """The number of AXps, FFA and WFFA, at any width if the features fall in a few alike groups.

        Whether a set is an AXp depends only on how many of each group it holds.
        """
        groups = Counter(loss for loss in self.losses if loss)
        if math.prod(size + 1 for size in groups.values()) > _MOST_PATTERNS:
            return None
        count, floor = 0, self.worst(0)
        plain, weighted = ({loss: Fraction(0) for loss in self.losses} for _ in range(2))
        for pattern in product(*(range(size + 1) for size in groups.values())):
            held = {loss: taken for loss, taken in zip(groups, pattern, strict=True) if taken}
            score = floor - sum(loss * taken for loss, taken in held.items())
            if self._keeps(score) and not any(self._keeps(score + loss) for loss in held):
                ways = math.prod(math.comb(groups[loss], taken) for loss, taken in held.items())
                count += ways
                for loss, taken in held.items():
                    plain[loss] += Fraction(ways * taken, groups[loss])
                    weighted[loss] += Fraction(ways * taken, groups[loss] * sum(pattern))
        ffa, wffa = ([sums[loss] / count for loss in self.losses] for sums in (plain, weighted))
        return count, ffa, wffa

    def points(self, fixed: int = 0) -> int:
        """How many points and corners a precision has to visit."""
        free = (term for i, term in enumerate(self.terms) if not fixed >> i & 1)
        return math.prod(sum(1 + (low < high) for low, high, _ in t.uniform) for t in free)

    def precision(self, fixed: int) -> Fraction:
        if fixed not in self._precisions:
            axes = [t.uniform for i, t in enumerate(self.terms) if not fixed >> i & 1]
            start = self._bias + sum(t.own for i, t in enumerate(self.terms) if fixed >> i & 1)
            kept = Fraction(0)
            for parts in product(*axes):
                least = start + sum(low for low, _, _ in parts)
                share = Fraction(self._keeps(least))
                if widths := [high - low for low, high, _ in parts if low < high]:
                    share = abs(self.positive - _share_below(-least, widths))
                kept += share and share * math.prod(weight for _, _, weight in parts)
            self._precisions[fixed] = kept / math.prod(sum(p[2] for p in axis) for axis in axes)
        return self._precisions[fixed]
