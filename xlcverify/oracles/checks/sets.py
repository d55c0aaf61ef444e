"""The checks on lists of AXps and CXps. Each returns what it confirmed, or raises."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, product

from xlcverify.claims.statements import KIND_NAMES, Kind, Listing
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.judges.judge import Judge, LooseRule
from xlcverify.oracles.meaning.rows import Cells
from xlcverify.oracles.meaning.values import Rule
from xlcverify.oracles.rules import parse_rule
from xlcverify.oracles.solvers import marco
from xlcverify.support.bit_sets import members, select
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.support.polling import polled
from xlcverify.support.text import escaped, literal, plural


class SetChecks:
    """``witnesses`` gets each CXp's cells and their class, unless the judge shares them."""

    def __init__(self, judge: Judge) -> None:
        self.judge, self.budget = judge, judge.budget
        self.witnesses: list[tuple[Cells, str]] = []
        self._names = judge.row.model.names
        self._other = "the other class" if len(judge.row.model.classes) == 2 else "another class"
        self._sufficient: set[int] = set()

    def names(self, mask: int) -> list[str]:
        return list(select(self._names, mask))

    def shown(self, mask: int) -> str:
        names = [literal(name) for name in self.names(mask)]
        return "{" + ", ".join(names if len(names) <= 12 else [*names[:12], "..."]) + "}"

    def distinct(self, kind: Kind, sets: Sequence[int]) -> str:
        if len(set(sets)) < len(sets):
            twice = Counter(sets).most_common(1)[0][0]
            raise RefutedError(
                f"{self.shown(twice)} is listed twice", explanation=self.names(twice)
            )
        return f"no {KIND_NAMES[kind]} is listed twice"

    def _repaired(self, kind: Kind, mask: int) -> list[str] | None:
        """An explanation near the set. A refutation stands without one."""
        with suppress(OutOfBudgetError):
            for index in self.judge.order:
                if self.judge.holds(kind, mask):
                    break
                mask |= 1 << index
            if self.judge.holds(kind, mask):
                return self.names(self.judge.trimmed(kind, mask))
        return None

    def sufficient(self, sets: Sequence[int]) -> str:
        judge = self.judge
        try:
            failure = judge.first_insufficient(sets)
        except OutOfBudgetError as error:
            done = f"{judge.answered:,} of {plural(len(sets), 'AXp')}"
            raise OutOfBudgetError(f"{error} after {done} had been confirmed") from None
        if failure is not None:
            mask = sets[failure]
            raise RefutedError(
                f"{self.shown(mask)} is not sufficient: a point that agrees with it gets {self._other}",
                explanation=self.names(mask),
                point=judge.point(judge.everything ^ mask),
                repaired=self._repaired("axp", mask),
            )
        self._sufficient.update(sets)
        return f"{plural(len(sets), 'AXp')} shown to keep the prediction"

    def _redundant(self, kind: Kind, mask: int, index: int) -> RefutedError:
        return RefutedError(
            f"{self.shown(mask)} is not minimal: it holds without {literal(self._names[index])}",
            explanation=self.names(mask),
            redundant=self._names[index],
            repaired=self._repaired(kind, mask ^ 1 << index),
        )

    def axps_minimal(self, sets: Sequence[int]) -> str:
        for mask in sets:
            self.budget.check()
            if (spare := self.judge.without_witness(mask)) is not None:
                self.judge.prove_basis()
                raise self._redundant("axp", mask, spare)
        return f"every feature of {plural(len(sets), 'AXp')} has a witness that it is needed"

    def rules(self, used: int, conditions: Mapping[int, str], sets: Sequence[int] = ()) -> str:
        """What holds at the row's values holds for a rule if no condition admits a worse value.

        If one does, a counterexample is sought among ``sets``, which are claimed sufficient.
        """
        judge, features = self.judge, self.judge.row.model.features
        rules: dict[int, Rule] = {}
        for index in polled(members(used), self.budget):
            text = conditions[index]
            rules[index] = parse_rule(features[index], text)
            if not rules[index].allows(judge.row.values[index]):
                raise RefutedError(
                    f"the row itself does not meet {escaped(text)}",
                    condition=text,
                    point=judge.point(0),
                )
        if (loose := judge.loose_rule(rules)) is None:
            return f"{plural(len(rules), 'condition')} confirmed as printed"
        text = conditions[loose.feature]
        self._seek_counterexample(loose, text, sets)
        raise OutOfBudgetError(f"{escaped(text)} admits values that are worse than the row's")

    def _seek_counterexample(self, loose: LooseRule, text: str, sets: Sequence[int]) -> None:
        """Raise one if a set with the loose rule's feature is not sufficient at one of its cells."""
        judge, bit = self.judge, 1 << loose.feature
        for mask, cell in product((mask for mask in sets if mask & bit), loose.cells):
            self.budget.check()
            released = (judge.everything ^ mask) | bit
            point = judge.point(released) | {self._names[loose.feature]: cell}
            if judge.label_of(point) != judge.row.label:
                raise RefutedError(
                    f"{escaped(text)} admits a point of {self._other}",
                    explanation=self.names(mask),
                    condition=text,
                    point=point,
                )

    def flips(self, sets: Sequence[int]) -> str:
        for mask in sets:
            self.budget.check()
            if not self.judge.flips(mask):
                self.judge.prove_basis()
                raise RefutedError(
                    f"releasing {self.shown(mask)} cannot change the prediction, even at its worst values",
                    explanation=self.names(mask),
                    point=self.judge.point(mask),
                    repaired=self._repaired("cxp", mask),
                )
            if not self.judge.shares_witnesses:
                changes = self.judge.changes(mask)
                self.witnesses.append((changes, self.judge.label_of(changes)))
        if self.witnesses and self.judge.row.label in (label for _, label in self.witnesses):
            raise RuntimeError("a witness keeps the prediction when the whole model scores it")
        return f"a witness for each of {plural(len(sets), 'CXp')} gets {self._other}"

    def cxps_minimal(self, sets: Sequence[int]) -> str:
        judge = self.judge
        pending = judge.unsettled(sets, self._sufficient)
        while pairs := list(islice(pending, 4096)):
            failure = judge.first_insufficient(
                [judge.everything ^ cxp | 1 << i for cxp, i in pairs]
            )
            if failure is not None:
                raise self._redundant("cxp", *pairs[failure])
        return f"no feature of {plural(len(sets), 'CXp')} can be spared"

    def smallest(self, kind: Kind, sets: Sequence[int]) -> str:
        size = max((mask.bit_count() for mask in sets), default=0)
        if (smaller := self.judge.smaller(kind, size)) is not None:
            smaller = self.judge.trimmed(kind, smaller)
            raise RefutedError(
                f"{self.shown(smaller)} is a smaller {KIND_NAMES[kind]}",
                repaired=self.names(smaller),
            )
        return f"no {KIND_NAMES[kind]} has fewer than {plural(size, 'feature')}"

    def complete(self, listings: Mapping[Kind, Listing]) -> str:
        """The listed sets must be confirmed already. MARCO finds any duals that were not given."""
        judge = self.judge
        axps, cxps = (listings[k].sets if k in listings else () for k in KIND_NAMES)
        claimed = [kind for kind, listing in listings.items() if listing.complete]
        if len(claimed) < 2 or not marco.covers(judge.order, axps, cxps, self.budget):
            found_axps = []
            for kind, mask in marco.explanations(
                len(judge.order),
                partial(judge.holds, "axp"),
                self.budget,
                axps=axps,
                cxps=cxps,
            ):
                if kind in claimed:
                    judge.prove_basis()
                    raise RefutedError(
                        f"the {KIND_NAMES[kind]} {self.shown(mask)} is missing",
                        kind=kind,
                        missing=self.names(mask),
                    )
                if kind == "axp":
                    found_axps.append(mask)
            if judge.first_insufficient(found_axps) is not None:
                raise RuntimeError("Z3 rejects an AXp that MARCO found")
        return f"no {' or '.join(KIND_NAMES[kind] for kind in claimed)} is missing"
