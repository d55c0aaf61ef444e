"""What reaches the classifier: for each of its inputs, a term or another output, scaled and shifted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xlcverify.importers.sample import Column
from xlcverify.importers.scikit_learn.fitted import kind_of, refusal
from xlcverify.importers.scikit_learn.outputs import Output
from xlcverify.importers.scikit_learn.steps import trace
from xlcverify.importers.text.layout import Branch, Layout, flattened

OTHER = -1


@dataclass(frozen=True)
class Outputs:
    """Each is ``slope * z + offset``, and the arrays have an entry for each.

    z is the frequency of term number ``source`` in that ``branch``. In the branch ``OTHER`` it is
    that output of the other columns, or whether that passes ``threshold``, if there is one. In the
    ``binarised`` branches a frequency has become 0 or 1.
    """

    branch: Column
    source: Column
    slope: Column
    offset: Column
    roundings: int = 0
    binarised: frozenset[int] = frozenset()
    threshold: float | None = None

    def after_threshold(self, step: Any, threshold: float) -> "Outputs":
        of_terms = self.branch != OTHER
        absent, once = self.offset[of_terms], (self.offset + self.slope)[of_terms]
        if not ((absent <= threshold) & (threshold < once)).all():
            why = f"its threshold of {threshold:g} does not tell just whether each term occurs"
            raise refusal(step, why, "use a threshold of 0")
        is_raw = (self.slope == 1) & (self.offset == 0) & (self.threshold is None)
        if not is_raw[~of_terms].all():
            why = "it cuts other columns that were scaled together with the text"
            raise refusal(step, why, "scale those columns within the ColumnTransformer")
        return replace(
            self,
            slope=np.ones(len(self.slope)),
            offset=np.zeros(len(self.slope)),
            binarised=self.binarised.union(self.branch[of_terms].tolist()),
            threshold=None if of_terms.all() else threshold,
        )

    def _after_linear(self, step: Any) -> "Outputs":
        traced = trace([step], [Output(place) for place in range(len(self.slope))])
        if any(o.form != "linear" or o.low is not None or o.imputed for o in traced):
            why = "after a vectoriser, only steps that select, scale or binarise its terms can be followed"
            raise refusal(step, why, "leave it out, or use the vectoriser's binary or sublinear_tf")
        chosen = np.array([output.source for output in traced], int)
        slopes = np.array([float(output.slope) for output in traced])
        offsets = np.array([float(output.offset) for output in traced])
        return replace(
            self,
            branch=self.branch[chosen],
            source=self.source[chosen],
            slope=self.slope[chosen] * slopes,
            offset=self.offset[chosen] * slopes + offsets,
            roundings=self.roundings + 4 + max((o.roundings for o in traced), default=0),
        )

    def after(self, steps: Sequence[Any]) -> "Outputs":
        outputs = self
        for step in flattened(steps):
            if kind_of(step) == "Binarizer":
                outputs = outputs.after_threshold(step, float(step.threshold))
            elif kind_of(step) == "Normalizer":
                why = "it divides each word's value by the length of the whole document"
                raise refusal(step, why, "leave it out, and fit again")
            elif kind_of(step) == "TfidfTransformer":
                why = "it does not follow a vectoriser of its own"
                raise refusal(step, why, "put it straight after that, with norm=None")
            else:
                outputs = outputs._after_linear(step)
        return outputs


def _of_branch(number: int, branch: Branch) -> Outputs:
    width = len(branch.counts.terms)
    counts = Outputs(
        np.full(width, number), np.arange(width), branch.counts.scales, np.zeros(width)
    )
    found = counts.after(branch.steps)
    return replace(found, slope=found.slope * branch.weight, offset=found.offset * branch.weight)


def outputs_of(layout: Layout) -> Outputs:
    parts = [_of_branch(number, branch) for number, branch in enumerate(layout.branches)]
    if layout.width is None:
        return parts[0]
    joined = Outputs(
        branch=np.full(layout.width, OTHER),
        source=np.zeros(layout.width, int),
        slope=np.ones(layout.width),
        offset=np.zeros(layout.width),
        roundings=max(part.roundings for part in parts),
        binarised=frozenset().union(*(part.binarised for part in parts)),
    )
    joined.source[list(layout.other_places)] = np.arange(len(layout.other_places))
    for branch, part in zip(layout.branches, parts, strict=True):
        span = slice(branch.start, branch.start + len(part.slope))
        joined.branch[span], joined.source[span] = part.branch, part.source
        joined.slope[span], joined.offset[span] = part.slope, part.offset
    return joined.after(layout.later)
