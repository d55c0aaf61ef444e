"""The checks on lists of AXps and CXps. Each returns what it confirmed, or raises."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice

from xlcverify.model.budget import Budget, OutOfBudgetError
from xlcverify.model.claims import Listing
from xlcverify.model.sets import KIND_NAMES, Kind, members, select
from xlcverify.model.text import escaped, literal, plural
from xlcverify.oracles import duality, marco
from xlcverify.oracles.entailment import Prover
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.rules import Rule, parse_rule
from xlcverify.oracles.witnesses import Witnesses, worst_allowed


class SetChecks:
    def __init__(self, witnesses: Witnesses, budget: Budget) -> None:
        self.witnesses = witnesses
        self.budget = budget
        self.prover = Prover(witnesses, budget)
        self._names = witnesses.row.model.feature_names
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

    def sufficient(self, sets: Sequence[int]) -> str:
        try:
            failure = self.prover.first_insufficient(sets)
        except OutOfBudgetError as error:
            done = f"{self.prover.answered:,} of {plural(len(sets), 'AXp')}"
            raise OutOfBudgetError(f"{error} after {done} had been confirmed") from None
        if failure is not None:
            w, mask = self.witnesses, sets[failure]
            repaired = mask
            for index in w.heaviest_first:
                if not w.flips(w.everything ^ repaired):
                    break
                repaired |= 1 << index
            raise RefutedError(
                f"{self.shown(mask)} is not sufficient: a point that agrees with it gets the other class",
                explanation=self.names(mask),
                point=w.point(w.everything ^ mask),
                repaired=self.names(self._trimmed_axp(repaired)),
            )
        self._sufficient.update(sets)
        return f"{plural(len(sets), 'AXp')} shown to keep the prediction"

    def _trimmed_axp(self, mask: int) -> int:
        while (spare := self.witnesses.without_witness(mask)) is not None:
            mask ^= 1 << spare
        return mask

    def _trimmed_cxp(self, mask: int) -> int:
        for index in reversed(self.witnesses.heaviest_first):
            if mask >> index & 1 and self.witnesses.flips(mask ^ 1 << index):
                mask ^= 1 << index
        return mask

    def _redundant(self, mask: int, index: int, repaired: int) -> RefutedError:
        return RefutedError(
            f"{self.shown(mask)} is not minimal: it holds without {literal(self._names[index])}",
            explanation=self.names(mask),
            redundant=self._names[index],
            repaired=self.names(repaired),
        )

    def axps_minimal(self, sets: Sequence[int]) -> str:
        for mask in sets:
            self.budget.check()
            if (spare := self.witnesses.without_witness(mask)) is not None:
                self.prover.prove_floors()
                raise self._redundant(mask, spare, self._trimmed_axp(mask))
        return f"every feature of {plural(len(sets), 'AXp')} has a witness that it is needed"

    def rules(self, used: int, conditions: Mapping[int, str], sets: Sequence[int] = ()) -> str:
        """What holds at the row's values holds for a rule if no condition admits a worse term.

        If one does, a counterexample is sought among ``sets``, which are claimed sufficient.
        """
        w = self.witnesses
        rules: dict[int, Rule] = {}
        for index in members(used):
            text = conditions[index]
            rules[index] = parse_rule(w.features[index], text)
            if not rules[index].allows(w.row.values[index]):
                raise RefutedError(
                    f"the row itself does not meet {escaped(text)}",
                    condition=text,
                    point=w.point(0),
                )
        if (loose := self.prover.first_loose_rule(rules)) is None:
            return f"{plural(len(rules), 'condition')} confirmed as printed"
        feature, text = w.features[loose], conditions[loose]
        cell = worst_allowed(feature, rules[loose], w.row.values[loose], positive=w.positive).cell
        for mask in sets:
            self.budget.check()
            point = w.point(w.everything ^ mask) | {feature.name: cell}
            if mask >> loose & 1 and w.point_flips(point):
                raise RefutedError(
                    f"{escaped(text)} admits a point of the other class",
                    explanation=self.names(mask),
                    condition=text,
                    point=point,
                )
        raise OutOfBudgetError(f"{escaped(text)} admits values that are worse than the row's")

    def flips(self, sets: Sequence[int]) -> str:
        w = self.witnesses
        for mask in sets:
            self.budget.check()
            if not w.flips(mask):
                self.prover.prove_floors()
                repaired = mask
                for index in w.heaviest_first:
                    if not w.flips(repaired):
                        repaired |= 1 << index
                raise RefutedError(
                    f"releasing {self.shown(mask)} cannot change the prediction, even at its worst values",
                    explanation=self.names(mask),
                    point=w.point(mask),
                    repaired=self.names(self._trimmed_cxp(repaired)) if w.flips(repaired) else None,
                )
        return f"a witness for each of {plural(len(sets), 'CXp')} gets the other class"

    def cxps_minimal(self, sets: Sequence[int]) -> str:
        w = self.witnesses
        pending = duality.unsettled(w, sets, self._sufficient, self.budget)
        while pairs := list(islice(pending, 4096)):
            failure = self.prover.first_insufficient(
                [w.everything ^ cxp | 1 << i for cxp, i in pairs]
            )
            if failure is not None:
                mask, spare = pairs[failure]
                raise self._redundant(mask, spare, self._trimmed_cxp(mask))
        return f"no feature of {plural(len(sets), 'CXp')} can be spared"

    def smallest(self, kind: Kind, sets: Sequence[int]) -> str:
        w, size = self.witnesses, max((mask.bit_count() for mask in sets), default=0)
        if self.prover.has_smaller(kind, size):
            smaller = sum(1 << index for index in w.heaviest_first[: size - 1])
            if w.flips(w.everything ^ smaller) if kind == "axp" else not w.flips(smaller):
                raise RuntimeError("Z3 and the witnesses disagree on the smallest size")
            smaller = self._trimmed_axp(smaller) if kind == "axp" else self._trimmed_cxp(smaller)
            raise RefutedError(
                f"{self.shown(smaller)} is a smaller {KIND_NAMES[kind]}",
                repaired=self.names(smaller),
            )
        return f"no {KIND_NAMES[kind]} has fewer than {plural(size, 'feature')}"

    def complete(self, listings: Mapping[Kind, Listing]) -> str:
        """The listed sets must be confirmed already. MARCO finds any duals that were not given."""
        w = self.witnesses
        axps, cxps = (listings[k].sets if k in listings else () for k in KIND_NAMES)
        claimed = [kind for kind, listing in listings.items() if listing.complete]
        if len(claimed) < 2 or not marco.covers(w.heaviest_first, axps, cxps, self.budget):
            found_axps = []
            for kind, mask in marco.explanations(
                len(w.features),
                lambda s: not w.flips(w.everything ^ s),
                self.budget,
                axps=axps,
                cxps=cxps,
            ):
                if kind in claimed:
                    self.prover.prove_floors()
                    raise RefutedError(
                        f"the {KIND_NAMES[kind]} {self.shown(mask)} is missing",
                        kind=kind,
                        missing=self.names(mask),
                    )
                if kind == "axp":
                    found_axps.append(mask)
            if self.prover.first_insufficient(found_axps) is not None:
                raise RuntimeError("Z3 rejects an AXp that MARCO found")
        return f"no {' or '.join(KIND_NAMES[kind] for kind in claimed)} is missing"
