"""The reasons of each row of a batch, ranked by gap or by shortfall."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import compress
from typing import Any

import numpy as np

from xlcverify.claims.distribution import Distribution
from xlcverify.engine.arrays.changes import least_changes
from xlcverify.engine.arrays.compiled import Compiled, Flags, Stretch, UnsuitableError
from xlcverify.engine.arrays.decisions import Decisions
from xlcverify.engine.arrays.ranking import Shortfalls, Top, top_by_gap
from xlcverify.engine.precision.packed import can_pack, packed_precision
from xlcverify.engine.threshold.ranking import mean_terms
from xlcverify.results.batch import Columns
from xlcverify.results.flat import reasons_columns
from xlcverify.results.reasons import Reason, Reasons
from xlcverify.support.typed_columns import Cell
from xlcverify.tasks.batches.changes import MoveTexts, SuggestedChanges
from xlcverify.tasks.batches.settled import ByRow, Settled, head_at, masks_of, warnings_of_changes
from xlcverify.tasks.batches.texts import Conditions, Texts
from xlcverify.tasks.precision import interval_fields
from xlcverify.tasks.reasons import FindReasons

_PRECISIONS_KEPT = 1 << 17


class _Precisions:
    """With whole points, a precision follows from the fixed features and the sum of their points."""

    def __init__(self, compiled: Compiled, distribution: Distribution) -> None:
        if not (compiled.is_exact and can_pack(compiled.model, distribution)):
            raise UnsuitableError
        self._compiled, self._distribution = compiled, distribution
        self._fields = lru_cache(_PRECISIONS_KEPT)(self._measure)

    def _measure(self, fixed: int, points: int, side: int) -> dict[str, Any]:
        model, total = self._compiled.model, Fraction(points, self._compiled.scale)
        exact = packed_precision(model, [total], bool(side), fixed, self._distribution)
        assert exact is not None
        return interval_fields(exact, exact, self._distribution)

    def of(self, settled: Settled, fixed: Flags) -> list[dict[str, Any]]:
        terms = self._compiled.intercepts[settled.points.stretches]
        points = np.where(fixed, terms, 0).sum(axis=1).astype(np.int64)
        return list(map(self._fields, masks_of(fixed), points.tolist(), settled.sides.tolist()))


class ReasonsInArrays:
    def __init__(self, compiled: Compiled, task: FindReasons, *, has_id: bool) -> None:
        self.compiled, self.task, self.has_id = compiled, task, has_id
        self.precisions = task.distribution and _Precisions(compiled, task.distribution)
        self._means = mean_terms(compiled.model, task.reference) if task.rank == "shortfall" else []
        self._shortfalls = Shortfalls(compiled, self._means) if self._means else None
        self.conditions, self.moves = Conditions(compiled), MoveTexts(compiled, task.constraints)
        self.words = np.array(
            [
                [self._words(own, label) for own in compiled.stretches]
                for label in compiled.model.classes
            ],
            object,
        )

    def _words(self, stretch: Stretch, label: str) -> tuple[str | None, str | None, str]:
        """The code, the text, and what a spreadsheet shows. Only a category or a code has its own."""
        name = self.compiled.features[stretch.place].name
        code, text = self.task.wording.of(name, stretch.value, label)
        return code, text, text or name

    def score(self, place: int, term: Fraction, side: int) -> Fraction:
        if not self._means:
            return self.compiled.exact_gap(place, term, side)
        return term - self._means[place] if side else self._means[place] - term

    def __call__(self, decisions: Decisions) -> Callable[[Settled], "_Reasons"]:
        top = (self._shortfalls.top if self._shortfalls else top_by_gap)(decisions, self.task.top)
        added = decisions.additions(top.members(len(self.compiled.features)))
        changes = least_changes(decisions, self.moves.moves)

        def answers(settled: Settled) -> _Reasons:
            own = Top(top.features[settled.rows], top.chosen[settled.rows])
            suggested = SuggestedChanges(settled, changes, self.moves)
            return _Reasons(self, settled, own, added[settled.rows], suggested)

        return answers


class _Reasons:
    def __init__(
        self,
        source: ReasonsInArrays,
        settled: Settled,
        top: Top,
        added: Flags,
        changes: SuggestedChanges,
    ) -> None:
        self._source, self._settled, self._top = source, settled, top
        self._added, self._changes, self._model = added, changes, settled.model
        self._fixed = top.members(added.shape[1])
        task = source.task
        of_precision = task.distribution.warnings if task.distribution else ()
        self.heads = settled.heads(
            warnings_of_changes(
                self._model,
                "the suggested change",
                changes.moves,
                task.reference.warnings,
                of_precision,
            )
        )

    @cached_property
    def _conditions(self) -> Texts:
        """By row and feature, for the reasons and the addition."""
        settled, key = self._settled, np.nonzero(self._fixed | self._added)
        texts = np.full(self._added.shape, None, object)
        texts[key] = self._source.conditions.of(settled.points, settled.sides, *key)
        return texts

    @cached_property
    def _precisions(self) -> list[dict[str, Any]]:
        if not self._source.precisions:
            return [{}] * len(self._added)
        return self._source.precisions.of(self._settled, self._fixed)

    def _reason_columns(self) -> Iterator[Sequence[Cell]]:
        rows, settled = np.arange(len(self._added)), self._settled
        for features, chosen in zip(self._top.features.T, self._top.chosen.T, strict=True):
            codes, _, shown = self._source.words[
                settled.sides, settled.points.stretches[rows, features]
            ].T
            for texts in (codes, shown, self._conditions[rows, features]):
                yield np.where(chosen, texts, np.array(None)).tolist()

    @cached_property
    def columns(self) -> Columns:
        added = ByRow(self._added, self._model.feature_names)
        ends = [fields.get("precision", (None, None)) for fields in self._precisions]
        return reasons_columns(
            self.heads,
            list(self._reason_columns()),
            list(zip(*ends, strict=True)),
            added.joined(self._conditions[self._added].tolist()),
            self._changes.summaries(),
            has_id=self._source.has_id,
        )

    def _reason(self, place: int, index: int) -> Reason:
        settled, feature = self._settled, self._model.features[index]
        side, number = settled.sides.item(place), settled.points.stretches.item(place, index)
        term = (stretch := settled.compiled.stretches[number]).term
        if stretch.slope:
            term = feature.term(settled.compiled.exact_value(settled.points, place, index))
        score, (code, text, _) = (
            self._source.score(index, term, side),
            self._source.words[side, number],
        )
        return Reason(feature.name, self._conditions[place, index], float(score), score, code, text)

    def result_at(self, place: int) -> Reasons:
        task, names = self._source.task, self._model.feature_names
        chosen = self._top.features[place][self._top.chosen[place]].tolist()
        conditions = zip(names, self._conditions[place].tolist(), strict=True)
        return Reasons(
            **head_at(self.heads, place),
            **self._precisions[place],
            rank=task.rank,
            top=task.top,
            reasons=tuple(self._reason(place, index) for index in chosen),
            addition=tuple(compress(names, self._added[place].tolist())),
            conditions={name: text for name, text in conditions if text is not None},
            action=self._changes.at(place),
            reference=task.reference_name,
        )
