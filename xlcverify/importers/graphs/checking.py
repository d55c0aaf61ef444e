"""What the import of a file is checked against: its graph run in floats, and an outside evaluator."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from xlcverify.importers.fidelity import DisagreementError, Original
from xlcverify.importers.graphs.decisions import Decision
from xlcverify.importers.graphs.evaluation import Cells, Evaluation
from xlcverify.importers.graphs.nodes import Input
from xlcverify.importers.sample import Column
from xlcverify.support.text import quoted


class Answers(NamedTuple):
    """An evaluator's class for each row, as an index, and its numbers for the decision's ``shown``."""

    classes: Column
    shown: Column


@dataclass(frozen=True)
class Evaluator:
    """Somebody else's program for running the file. A column that is not used comes to it as None."""

    name: str
    run: Callable[[Cells, int], Answers]


class _Run(NamedTuple):
    table: Any
    cells: Cells
    scores: Column
    shown: Column


class FileCheck:
    def __init__(
        self,
        decision: Decision,
        inputs: Sequence[Input],
        cells_in: Callable[[Any], Cells],
        evaluator: Evaluator | None,
        error: Fraction | None,
    ) -> None:
        self._decision, self._cells_in, self._evaluator = decision, cells_in, evaluator
        self._error = float(error or 0)
        self._evaluation = Evaluation([*decision.scores, *decision.shown], inputs)
        self._last: _Run | None = None

    @property
    def original(self) -> Original:
        return Original(lambda table: self._run(table).scores, self._classes)

    def _run(self, table: Any) -> _Run:
        """The check asks for a table's scores and then for its classes, so the last one is kept."""
        if self._last is None or self._last.table is not table:
            cells = self._cells_in(table)
            with np.errstate(all="ignore"):
                results = self._evaluation.of(cells)
            self._last = _Run(table, cells, *np.hsplit(results, [len(self._decision.scores)]))
        return self._last

    def _require_same_numbers(self, run: _Run, answers: Answers, name: str) -> None:
        is_narrow = any(node.narrow for node in self._decision.shown)
        allowed = 4 * self._error + (1e-6 if is_narrow else 1e-9) * (1 + np.abs(run.shown))
        wrong = ~(np.abs(run.shown - answers.shown) <= allowed)
        if not wrong.any():
            return
        row, place = np.argwhere(wrong)[0]
        own, theirs = run.shown[row, place], answers.shown[row, place]
        given = "no result" if math.isnan(theirs) else f"{theirs:.12g}"
        values = ", ".join(quoted(column[row]) for column in run.cells if column is not None)
        raise DisagreementError(
            f"{name} gives {given} where the file was read to give {own:.12g}, for the row "
            f"{values[:300]}; evaluators differ on this file, so export it in another way"
        )

    def _own_classes(self, scores: Column) -> Column:
        if scores.shape[1] > 1:
            return np.asarray(scores.argmax(axis=1))
        return scores[:, 0] >= 0 if self._decision.tie == "positive" else scores[:, 0] > 0

    def _classes(self, table: Any) -> Column:
        run = self._run(table)
        if self._evaluator is None:
            return self._own_classes(run.scores)
        answers = self._evaluator.run(run.cells, len(run.scores))
        self._require_same_numbers(run, answers, self._evaluator.name)
        if self._decision.cut is None:
            return answers.classes
        return answers.shown[:, -1] >= self._decision.cut
