"""The checks on another tool's changed row. Each returns what it confirmed, or raises."""

from collections.abc import Iterator
from functools import partial

from xlcverify.claims.condition_text import equality
from xlcverify.claims.counterfactuals import Counterfactual
from xlcverify.claims.subjects import RowSubject
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.links import Linked
from xlcverify.oracles.meaning.rows import Row
from xlcverify.oracles.meaning.stored import columns_of, has_text, row_of
from xlcverify.oracles.meaning.values import Value
from xlcverify.support.bit_sets import mask_of, members
from xlcverify.support.text import literal, plural


def _outside(feature: Feature) -> str:
    if isinstance(feature, Linked):
        return "is not a listed combination"
    if (bounds := feature.bounds()) is None:
        return "is outside the domain"
    return "is beyond the bounds [{}, {}]".format(*map(feature.write, bounds))


class CounterfactualChecks:
    """The changed row is scored as a row of its own, so it has a class even where it is not possible."""

    def __init__(self, subject: RowSubject, row: Row, claim: Counterfactual) -> None:
        self._subject, self._row, self._claim = subject, row, claim
        self._after = row_of(RowSubject(subject.model, claim.values))
        self._point = {} if has_text(subject) else {"point": self._after.cells()}

    def _moves(self) -> Iterator[tuple[int, Value]]:
        """The features that change, and their new values. The terms of documents are not among them."""
        after = dict(zip(self._after.model.names, self._after.values, strict=True))
        names = columns_of(self._subject) if has_text(self._subject) else after
        for index, name in enumerate(self._row.model.names):
            if name in names and name in after and after[name] != self._row.values[index]:
                yield index, after[name]

    @property
    def changed(self) -> int:
        return mask_of(index for index, _ in self._moves())

    def possible(self) -> str:
        row = self._row
        for index, value in self._moves():
            feature = row.model.features[index]
            if not feature.holds(value):
                raise RefutedError(
                    f"{equality(feature.name, feature.write(value))} {_outside(feature)}",
                    feature=feature.name,
                    **self._point,
                )
        if row.model.has_blocks and not row.is_possible(self._after.values):
            raise RefutedError("the model excludes the changed row", **self._point)
        return "the changed row is in the model's domain"

    def _label(self) -> str:
        """Against one rival, that of the two which is ahead."""
        whole, rival = self._row.whole, self._subject.versus
        if whole is None or rival is None:
            return self._after.label
        versus = self._after.model.versus(whole.winner, whole.model.classes.index(rival))
        return versus.label_at(self._after.values)

    def flips(self) -> str:
        label, stated = self._label(), self._claim.label
        if label == self._row.label:
            raise RefutedError("the changes leave the prediction as it is", **self._point)
        if stated not in (None, label):
            raise RefutedError(
                f"the changes give {literal(label)}, not {literal(str(stated))}",
                prediction=label,
                **self._point,
            )
        if self._row.whole is not None:
            return f"the changes put {literal(label)} ahead of {literal(self._row.label)}"
        return f"the changes give {literal(label)}"

    def none_can_be_undone(self) -> str:
        row = self._row
        for index in members(self.changed):
            values = list(self._after.values)
            values[index] = row.values[index]
            if row.is_possible(values) and row.model.label_at(values) != row.label:
                name = row.model.names[index]
                raise RefutedError(
                    f"the prediction changes without the change to {literal(name)}",
                    redundant=name,
                    point=self._after.cells() | {name: row.cells()[name]},
                )
        return f"none of the {plural(self.changed.bit_count(), 'change')} can be undone"


def check_counterfactual(inquiry: Inquiry, claim: Counterfactual) -> None:
    findings, judge, sets = inquiry.findings, inquiry.judge, inquiry.sets
    checks = CounterfactualChecks(inquiry.subject, judge.row, claim)
    findings.settle("changes-possible", "model", checks.possible)
    findings.settle("changes", "witness", checks.flips)
    if claim.minimal is None or not findings.confirmed("changes-possible", "changes"):
        return
    if claim.minimal == "local":
        findings.settle("changes-minimal", "witness", checks.none_can_be_undone)
    elif claim.minimal == "subset":
        findings.settle("cxp-minimal", judge.oracle, partial(sets.cxps_minimal, [checks.changed]))
    else:
        smallest = partial(sets.smallest, "cxp", [checks.changed])
        findings.settle("cxp-smallest", judge.size_oracle, smallest)
