"""The judge of trees that lets the engine search, and checks each answer in full.

Case splits are replayed, and an escape is made into a point and scored. Z3 gives a second opinion on
what the case splits prove, where the trees are small or that was asked for.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from weakref import WeakKeyDictionary

from xlcverify.claims.tree_splits import Cases, TreeProver
from xlcverify.oracles.judges.forest import ForestJudge
from xlcverify.oracles.judges.tree_replay import BadSplitsError, Box, Lead
from xlcverify.oracles.meaning.classifier import Model
from xlcverify.oracles.meaning.rows import Row
from xlcverify.oracles.meaning.values import Value
from xlcverify.support.bit_sets import mask_of, members
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.memos import memo_of

FEW_NODES = 200  # In all the trees. Z3 takes milliseconds over so many.
_leads: WeakKeyDictionary[Model, dict[str, dict[str, Lead]]] = WeakKeyDictionary()


class GuidedForest(ForestJudge):
    oracle = "splits"

    def __init__(
        self,
        row: Row,
        budget: Budget,
        hints: Sequence[int],
        prover: TreeProver,
        *,
        second_opinion: bool,
    ) -> None:
        super().__init__(row, budget, hints)
        self._prover = prover
        self._leads: dict[str, Lead] = {}
        nodes = sum(len(tree) for score in row.model.scores for tree in score.trees)
        self._asks_z3 = second_opinion or nodes <= FEW_NODES

    def _lead_over(self, rival: str) -> Lead:
        if rival not in self._leads:
            self._leads[rival] = self._lead_anywhere(rival).without(self.exclusions)
        return self._leads[rival]

    def _lead_anywhere(self, rival: str) -> Lead:
        row, model = self.row, self.row.model
        known = memo_of(_leads, model).setdefault(row.label, {})
        if rival not in known:
            if len(model.scores) == 1:
                known[rival] = Lead(model, row.winner, self.cells, self.budget)
            else:
                versus = model.versus(row.winner, model.classes.index(rival))
                known[rival] = Lead(
                    versus, versus.classes.index(row.label), self.cells, self.budget
                )
        return known[rival]

    def _box(self, within: Mapping[int, Sequence[Value]]) -> Box:
        box = [0] * len(self._features)
        for index in self.cells.values:
            if index in within:
                box[index] = mask_of(self.cells.place_of(index, value) for value in within[index])
            else:
                box[index] = self.cells.everything(index)
        return box

    def _nearest_moves(self, box: Box, within: Mapping[int, Sequence[Value]]) -> dict[int, Value]:
        """A feature keeps the row's cell if the box has it, and otherwise takes the nearest."""
        moves = {}
        for index, own in self._own_places.items():
            if not box[index] >> own & 1:
                place = min(members(box[index]), key=lambda other: abs(other - own))
                given = (v for v in within.get(index, ()) if self.cells.place_of(index, v) == place)
                moves[index] = next(given, self.cells.values[index][place])
        return moves

    def escape_from(
        self, within: Mapping[int, Sequence[Value]], rival: str, margin: Fraction | int = 0
    ) -> dict[int, Value] | None:
        """None if it is proved that the row's class beats the rival all over the box; see ``TreeProver``.

        Otherwise the features that move to a point of the box at which, the engine says, it does not.
        The caller must score that point.
        """
        lead, box = self._lead_over(rival), self._box(within)
        answer = self._prover.settle(rival, within, margin, self.budget)
        try:
            if isinstance(answer, Cases):
                lead.replay(answer.steps, box, margin, self.budget)
                return None
            for cut in answer.cuts:
                box = lead.side(box, cut)
        except BadSplitsError as error:
            raise OutOfBudgetError(
                f"the engine's case splits are rejected ({error}), which is a bug in xlcverify"
            ) from None
        return self._nearest_moves(box, within)

    def lead_and_gaps(self, rival: str) -> tuple[Fraction, list[Fraction]]:
        """The row's lead over the rival, and how far that can fall when each feature alone moves."""
        (score,) = self.row.versus(rival).scores
        point = self._box({index: [value] for index, value in enumerate(self.row.values)})
        gaps = [Fraction(0)] * len(point)
        for index, own in self._own_places.items():
            self.budget.check()
            leads = self._lead_over(rival).along(point, index, self.cells.everything(index))
            if leads[own] != abs(score):
                raise RuntimeError("the trees' leaves and the model disagree on the row's score")
            gaps[index] = leads[own] - min(leads.values())
        return abs(score), gaps

    def _flipping_moves(self, released: int) -> dict[int, Value] | None:
        within = {index: [self.row.values[index]] for index in members(self.everything ^ released)}
        for rival in self.row.rivals():
            if (moves := self.escape_from(within, rival)) is not None:
                return moves
        if self._asks_z3 and super()._flipping_moves(released) is not None:
            raise RuntimeError("Z3 and the case splits disagree on whether a set is sufficient")
        return None
