"""The judges of additive models: of two classes, and of several, which is one of those per rival."""

from collections.abc import Iterator, Mapping, Sequence

from xlcverify.claims.statements import Kind
from xlcverify.oracles.judges import duality
from xlcverify.oracles.judges.entailment import Prover
from xlcverify.oracles.judges.judge import Judge, LooseRule
from xlcverify.oracles.judges.multiclass_sizes import sufficient_within
from xlcverify.oracles.judges.witnesses import Witnesses, worst_allowed
from xlcverify.oracles.meaning.rows import Cells, Row
from xlcverify.oracles.meaning.values import Rule
from xlcverify.oracles.solvers.lemmas import lemma
from xlcverify.support.bit_sets import mask_of, members
from xlcverify.support.budget import Budget
from xlcverify.support.polling import polled


class BinaryJudge(Judge):
    shares_witnesses = True
    size_oracle = "z3"

    def __init__(self, row: Row, budget: Budget) -> None:
        super().__init__(row, budget)
        self.witnesses = Witnesses(row, budget)
        self.prover = Prover(self.witnesses, budget)
        self.order = self.witnesses.heaviest_first

    def flips(self, released: int) -> bool:
        return self.witnesses.flips(released)

    def changes(self, released: int) -> Cells:
        return self.witnesses.changes(released)

    def first_insufficient(self, sets: Sequence[int]) -> int | None:
        try:
            return self.prover.first_insufficient(sets)
        finally:
            self.answered = self.prover.answered

    def prove_basis(self) -> None:
        self.prover.prove_floors()

    def loose_rule(self, rules: Mapping[int, Rule]) -> LooseRule | None:
        if (index := self.prover.first_loose_rule(rules)) is None:
            return None
        feature, own = self.row.model.features[index], self.row.values[index]
        positive = self.witnesses.positive
        worst = worst_allowed(feature, rules[index], own, self.budget, positive=positive)
        return LooseRule(index, [worst.cell])

    def script(self, axps: Sequence[int], rules: Mapping[int, Rule]) -> str:
        positive, encoding = self.witnesses.positive, self.prover.encoding
        parts = []
        for index, feature in enumerate(self.row.model.features):
            parts.append(f"; feature {index}\n")
            parts += lemma(feature, None, self.witnesses.worst[index].term, positive=positive)
            if index in rules:
                parts += lemma(feature, rules[index], self.row.terms[index], positive=positive)
        return "".join([*parts, "; the AXps\n", encoding.setup, *map(encoding.query, axps)])

    def without_witness(self, fixed: int) -> int | None:
        return self.witnesses.without_witness(fixed)

    def unsettled(self, cxps: Sequence[int], sufficient: set[int]) -> Iterator[tuple[int, int]]:
        return duality.unsettled(self.witnesses, cxps, sufficient, self.budget)

    def smaller(self, kind: Kind, size: int) -> int | None:
        if not self.prover.has_smaller(kind, size):
            return None
        if not self.holds(kind, heaviest := mask_of(self.order[: size - 1])):
            raise RuntimeError("Z3 and the witnesses disagree on the smallest size")
        return heaviest


class MulticlassJudge(Judge):
    """The prediction stays exactly when it beats every rival, so it has a judge for each versus row."""

    size_oracle = "z3"

    def __init__(self, row: Row, budget: Budget) -> None:
        super().__init__(row, budget)
        rivals = polled(row.rivals(), budget, 16)
        self._judges = [BinaryJudge(row.versus(rival), budget) for rival in rivals]
        self._judges.sort(key=lambda judge: judge.witnesses.score)  # The nearest rival is first.
        self.order = self._judges[0].order

    @property
    def rivals(self) -> Sequence[BinaryJudge]:
        return self._judges

    def flips(self, released: int) -> bool:
        return any(judge.flips(released) for judge in self._judges)

    def changes(self, released: int) -> Cells:
        flipping = (judge for judge in self._judges if judge.flips(released))
        return next(flipping, self._judges[0]).changes(released)

    def first_insufficient(self, sets: Sequence[int]) -> int | None:
        failures = [judge.first_insufficient(sets) for judge in self._judges]
        return min((place for place in failures if place is not None), default=None)

    def prove_basis(self) -> None:
        for judge in self._judges:
            judge.prove_basis()

    def loose_rule(self, rules: Mapping[int, Rule]) -> LooseRule | None:
        return next(filter(None, (judge.loose_rule(rules) for judge in self._judges)), None)

    def script(self, axps: Sequence[int], rules: Mapping[int, Rule]) -> str:
        return "".join(f"(push 1)\n{judge.script(axps, rules)}(pop 1)\n" for judge in self._judges)

    def without_witness(self, fixed: int) -> int | None:
        lacking = members(fixed)
        for judge in self._judges:
            witnesses = judge.witnesses
            lead = witnesses.score_with(fixed)
            lacking = [i for i in lacking if not witnesses.flipped(lead - witnesses.swings[i])]
        return lacking[0] if lacking else None

    def smaller(self, kind: Kind, size: int) -> int | None:
        against = [judge.smaller(kind, size) for judge in self._judges]
        if kind == "cxp":  # One rival is enough to flip.
            return next((mask for mask in against if mask is not None), None)
        if None in against:
            return None
        return sufficient_within([j.witnesses for j in self._judges], size - 1, self.budget)
