"""Cells that stand for a feature's whole domain, for brute force over a rule's ranges.

A term is monotone between its *marks*: its bounds, edges, codes and splits, and a rule's own ends. So the
marks and their nearest neighbours have every extreme. Whole numbers, if they are few, are all there.
This reads the model file's content itself.
"""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction

import numpy as np

from xlcverify.fuzzing.reference import Entry, number_in
from xlcverify.fuzzing.specimen import Cell
from xlcverify.support.numbers import format_number

_UNLISTED = "no such label"
_FEW = 30
_REACH_OF_BINS = 10  # As in the reference for blocks.
_TINY = Fraction(1, 10**800)  # Times the largest weight that is drawn, it is below the smallest.


class Probes:
    """Of one feature, whose bounds are widened to the row's ``own`` cell."""

    def __init__(self, document: Entry, entry: Entry, own: Cell) -> None:
        self.entry, self.own = entry, own
        self._inputs = str(entry.get("inputs", document.get("inputs", "decimal")))
        self.is_number = entry["kind"] not in ("categorical", "category")
        self.codes = {*map(Fraction, entry.get("special") or entry.get("missing_codes", ()))}
        self._has_blocks = "joint" in document or "exclude" in document
        nodes = [node for tree in document.get("trees", ()) for node in tree["nodes"]]
        splits = [n for n in nodes if isinstance(n, dict) and n["feature"] == entry["name"]]
        edges = [*entry.get("edges", ()), *(n["below"] for n in splits if "below" in n)]
        self._edges = [*map(Fraction, edges)]
        pieces = entry.get("pieces", [entry] if entry["kind"] == "real" else [])
        self.spans = [[Fraction(piece["lower"]), Fraction(piece["upper"])] for piece in pieces]
        if self.spans and own is not None and (number := self.number(own)) not in self.codes:
            self.spans[0][0] = min(self.spans[0][0], number)
            self.spans[-1][1] = max(self.spans[-1][1], number)

    def number(self, cell: str) -> Fraction:
        return number_in(cell, self._inputs)

    @property
    def has_few_values(self) -> bool:
        """Then its cells are all of them."""
        if not self.is_number:
            return True
        is_whole = bool(self.spans and self.entry.get("integer"))
        return is_whole and sum(upper - lower for lower, upper in self.spans) <= _FEW

    def _around(self, mark: Fraction) -> Iterator[Fraction]:
        near = [mark - _TINY, mark, mark + _TINY]
        if self._inputs != "decimal":
            kind = np.float32 if self._inputs == "float32" else np.float64
            with np.errstate(over="ignore", under="ignore"):
                middle = kind(float(mark))
                floats = [middle, *(np.nextafter(middle, kind(way)) for way in (-np.inf, np.inf))]
            near = [Fraction(float(x)) for x in floats if np.isfinite(x)]
        if not self.entry.get("integer"):
            return iter(near)
        wholes = (whole for x in near for whole in (math.floor(x), math.ceil(x)))
        return (self.number(str(whole)) for whole in wholes)

    def _numbers(self, ends: Iterable[Fraction]) -> set[Fraction]:
        marks = [*ends, *self._edges, *self.codes, *(end for span in self.spans for end in span)]
        numbers = {near for mark in marks or [Fraction(0)] for near in self._around(mark)}
        if self.has_few_values or self._has_blocks or self.entry["kind"] == "curved":
            spans = self.spans or [[Fraction(-_REACH_OF_BINS), Fraction(_REACH_OF_BINS)]]
            numbers.update(Fraction(x) for a, b in spans for x in range(int(a), int(b) + 1))
        if self.spans:
            numbers = {x for x in numbers if any(a <= x <= b for a, b in self.spans)}
        return numbers | self.codes

    def possible_ends(self) -> list[Fraction]:
        """Not a tiny step from a mark, since no cell would stand for what lies between the two."""
        return sorted(x for x in self._numbers(()) if x.denominator < _TINY.denominator)

    def cells(self, ends: Iterable[Fraction] = ()) -> list[Cell]:
        entry = self.entry
        cells: list[Cell]
        if self.is_number:
            cells = [*map(format_number, sorted(self._numbers(ends)))]
        else:
            cells = list(entry.get("categories") or entry["weights"])
            cells += [_UNLISTED] if entry.get("other", False) is not False else []
        return cells if entry.get("missing", False) is False else [*cells, None]
