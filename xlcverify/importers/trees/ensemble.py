"""What the import needs to know of the trees at the end of a pipeline, whichever library fitted them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from xlcverify.importers.sample import Sample
from xlcverify.importers.scikit_learn.outputs import Output
from xlcverify.importers.trees.nodes import Nodes, Test
from xlcverify.importers.trees.zeros import Zone
from xlcverify.model.classifier import Tie

if TYPE_CHECKING:
    from xlcverify.importers.trees.routes import Route


class Ensemble(ABC):
    """A score is its base, less the ``cut``, plus one leaf of each of its trees.

    ``estimator`` is the library's own object. It takes ``width`` columns, and may know their ``names``.
    ``classes`` are its labels, unless it only numbers them. ``error`` bounds its rounding of one score.

    One that ``is_float32`` rounds its inputs to that. ``unstored`` is what it takes a cell for that
    a sparse matrix leaves out, and ``missing_code`` is a number that it takes for missing.
    One that ``scores_words`` takes text in a column of numbers for an unseen value.
    """

    library = "the estimator"
    is_float32 = False
    scores_words = False
    unstored = 0.0
    missing_code = math.nan

    estimator: Any
    width: int
    names: list[str] | None
    classes: Sequence[object] | None = None
    trees: Sequence[Sequence[Nodes]]
    bases: Sequence[float]
    cut: float
    tie: Tie
    error: Fraction

    @abstractmethod
    def raw_scores(self, table: Any) -> Any:
        """The library's own, before the cut. There is a column for each base, if there are several."""

    def chances(self, table: Any) -> Any:
        """The library's own probability of the second of two classes."""
        return self.estimator.predict_proba(table)[:, 1]

    def decisions(self, table: Any) -> Any:
        """The number of the class that the library predicts."""
        return self.numbered(self.estimator.predict(table))

    def numbered(self, labels: Any) -> Any:
        if self.classes is None:
            return labels
        return (np.asarray(labels)[:, None] == np.asarray(self.classes)).argmax(axis=1)

    def outputs(self, given: list[Output], sample: Sample | None) -> list[Output]:
        """What the trees get, from what the estimator is given. It may encode categories itself."""
        return given

    def inputs(self, table: Any) -> Any:
        """The numbers that the trees get for a table in the form that the estimator takes."""
        return table

    def taken(self, table: Any) -> Any:
        """The table in the form that the estimator takes."""
        return table

    def adopt(self, labels: Sequence[str]) -> None:  # noqa: B027
        """Learns the true spelling of its columns' names from those of a table."""

    def takes_nan(self, *, is_sparse: bool) -> bool:
        return True

    def takes_sparse_rows(self) -> bool:
        return True

    def zones(self, *, is_sparse: bool) -> Mapping[int, Zone]:
        """By input, the zeros that count as missing. ``is_sparse`` says that steps give sparse output."""
        return {}

    def trees_for(self, *, is_sparse: bool) -> Sequence[Sequence[Nodes]]:
        """As they treat the dense or sparse output of steps."""
        return self.trees

    def is_whole(self, sample: Sample, index: int) -> bool:
        """Whether a column that it gets with no step before it has only whole numbers."""
        return sample.condensed(index).dtype.kind in "iub"

    def own_route(
        self, sample: Sample, index: int, tests: Sequence[Test], *, unseen: bool
    ) -> "Route | None":
        """For a column that it gets with no step before it, if probing cannot find its route."""
        return None

    def by_code(self, names: Sequence[str]) -> tuple[str, ...] | None:
        """The reading rule of that name, if it gets the rows with no step before it."""
        return None
