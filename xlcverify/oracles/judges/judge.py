"""All that the checks on AXps and CXps know of a classifier, for one row.

A judge must give ``flips``, ``changes``, ``first_insufficient``, ``loose_rule`` and ``script``.
The rest follows from those, and a judge that knows a faster way overrides it.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from xlcverify.claims.statements import Kind
from xlcverify.oracles.judges import duality
from xlcverify.oracles.meaning.rows import Cells, Row
from xlcverify.oracles.meaning.values import Cell, Rule
from xlcverify.oracles.solvers import marco
from xlcverify.support.bit_sets import members
from xlcverify.support.budget import Budget


class LooseRule(NamedTuple):
    """A feature whose rule may admit a worse value than the row's, and cells to try for it."""

    feature: int
    cells: list[Cell]


class Judge:
    """``order`` has every feature, the weightiest first. ``answered`` counts a batch's confirmed sets.

    ``shares_witnesses`` says that a feature has the same cell in every witness that moves it.
    ``oracle`` has the last word on sufficiency, and ``size_oracle`` in ``smaller``.
    """

    order: Sequence[int]
    answered = 0
    shares_witnesses = False
    oracle = "z3"
    size_oracle = "pysat"

    def __init__(self, row: Row, budget: Budget) -> None:
        self.row, self.budget = row, budget
        self.everything = (1 << len(row.values)) - 1

    def flips(self, released: int) -> bool:
        """True only with a witness, scored exactly. False holds once ``prove_basis`` has returned."""
        raise NotImplementedError

    def changes(self, released: int) -> Cells:
        """The released features' cells in that witness; without one, in a point that comes near."""
        raise NotImplementedError

    def first_insufficient(self, sets: Sequence[int]) -> int | None:
        """The place of the first set that Z3 does not prove to keep the prediction."""
        raise NotImplementedError

    def loose_rule(self, rules: Mapping[int, Rule]) -> LooseRule | None:
        """The first rule that Z3 does not prove to be as good as the row's value."""
        raise NotImplementedError

    def script(self, axps: Sequence[int], rules: Mapping[int, Rule]) -> str:
        """The queries behind sufficiency, for another solver."""
        raise NotImplementedError

    def prove_basis(self) -> None:
        """Have Z3 prove whatever a False from ``flips`` rests on."""

    def point(self, released: int) -> Cells:
        return self.row.cells() | (self.changes(released) if released else {})

    def label_of(self, cells: Mapping[str, Cell]) -> str:
        """The class of the row with these cells read into it."""
        return self.row.label_with(cells)

    def without_witness(self, fixed: int) -> int | None:
        """A member of the set whose release, with the rest still fixed, has no witness."""
        free = self.everything ^ fixed
        return next((i for i in members(fixed) if not self.flips(free | 1 << i)), None)

    def unsettled(self, cxps: Sequence[int], sufficient: set[int]) -> Iterator[tuple[int, int]]:
        """The pairs of a CXp and a member that no sufficient set shows to be needed."""
        return duality.unsettled_among(cxps, sufficient, self.budget)

    def trimmed(self, kind: Kind, mask: int) -> int:
        """An explanation inside a set that suffices, or that flips."""
        for index in reversed(self.order):
            if mask >> index & 1:
                self.budget.check()
                less = mask ^ 1 << index
                mask = less if self.holds(kind, less) else mask
        return mask

    def holds(self, kind: Kind, mask: int) -> bool:
        return self.flips(mask) if kind == "cxp" else not self.flips(self.everything ^ mask)

    def smaller(self, kind: Kind, size: int) -> int | None:
        """A set of under ``size`` features that holds, or None if none is small enough to hit every dual."""
        other: Kind = "cxp" if kind == "axp" else "axp"
        duals: list[int] = []
        for candidate in marco.small_hitting_sets(len(self.order), size - 1, duals, self.budget):
            if self.holds(kind, candidate):
                self.prove_basis()
                return candidate
            duals.append(self.trimmed(other, self.everything ^ candidate))
        if other == "axp" and self.first_insufficient(duals) is not None:
            raise RuntimeError("Z3 rejects an AXp that the witnesses gave")
        return None
