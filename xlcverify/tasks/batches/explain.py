"""One smallest AXp or CXp for each row of a batch."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from xlcverify.claims.statements import Kind
from xlcverify.engine.arrays.compiled import Compiled, Flags
from xlcverify.engine.arrays.decisions import Decisions
from xlcverify.results.batch import Columns
from xlcverify.results.explanation import Explanation
from xlcverify.results.flat import explanation_columns
from xlcverify.results.rules import change_text
from xlcverify.tasks.batches.settled import (
    ByRow,
    Settled,
    head_at,
    masks_of,
    other_class,
    warnings_of_changes,
)
from xlcverify.tasks.batches.texts import Conditions, as_texts


class _Explanations:
    def __init__(
        self, settled: Settled, kind: Kind, members: Flags, conditions: Conditions
    ) -> None:
        self._settled, self._kind, self._members = settled, kind, members
        self._conditions, self._model = conditions, settled.model
        self._exists: list[bool] = np.logical_or(members.any(axis=1), kind == "axp").tolist()
        self.heads = settled.heads(
            warnings_of_changes(self._model, "a CXp's change", members)
            if kind == "cxp"
            else [()] * len(members)
        )

    @cached_property
    def _sets(self) -> ByRow:
        return ByRow(self._members, self._model.feature_names)

    @cached_property
    def _masks(self) -> list[int]:
        return masks_of(self._members)

    @cached_property
    def _texts(self) -> list[str]:
        settled, sets = self._settled, self._sets
        if self._kind == "axp":
            texts = self._conditions.of(settled.points, settled.sides, sets.rows, sets.features)
        else:
            texts = as_texts([change_text(name, {}) for name in self._model.feature_names])[
                sets.features
            ]
        return list(texts.tolist())

    @cached_property
    def columns(self) -> Columns:
        joined = zip(self._sets.joined(self._texts), self._exists, strict=True)
        explanations = [text if exists else None for text, exists in joined]
        return explanation_columns(self.heads, explanations, list(map(int, self._exists)))

    def result_at(self, place: int) -> Explanation:
        masks = [self._masks[place]] if self._exists[place] else []
        size = masks[0].bit_count() if masks else None
        return Explanation(
            **head_at(self.heads, place),
            kind=self._kind,
            minimal="smallest",
            complete=not masks,
            count=len(masks),
            smallest=size,
            largest=size,
            conditions=self._sets.named(place, self._texts) if self._kind == "axp" else {},
            changes={},
            _other=other_class(self._model, self._settled.sides[place]),
            _names=self._model.feature_names,
            _sets=masks,
        )


class ExplainInArrays:
    def __init__(self, compiled: Compiled, kind: Kind) -> None:
        self._kind, self._conditions = kind, Conditions(compiled)

    def __call__(self, decisions: Decisions) -> Callable[[Settled], _Explanations]:
        members = decisions.smallest_axps() if self._kind == "axp" else decisions.smallest_cxps()
        return lambda settled: _Explanations(
            settled, self._kind, members[settled.rows], self._conditions
        )
