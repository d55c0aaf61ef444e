"""Models with links and a derived column. A small case seeds one, and brute force gives the truth."""

import json
import random
from collections.abc import Callable, Iterable

from xlcverify.bundle.lines import Storable, lines_of
from xlcverify.checker.row_checker import RowChecker
from xlcverify.claims.constraints import Constraints, constraints_for
from xlcverify.claims.distribution import UNIFORM
from xlcverify.formats.models.loading import load_model
from xlcverify.formats.models.writer import model_text
from xlcverify.formats.tables.wording import Wording
from xlcverify.fuzzing.link_cases import DERIVED, Group, LinkedCase, linked_case
from xlcverify.fuzzing.other_tools import require_verdict, verified
from xlcverify.fuzzing.trial import (
    InapplicableError,
    Trial,
    WrongError,
    require,
    require_certified,
    require_equal,
)
from xlcverify.model.kinds import BINARY
from xlcverify.model.rows import RawRow
from xlcverify.results.base import R
from xlcverify.results.reasons import Reasons
from xlcverify.tasks.case import Case
from xlcverify.tasks.certify import Certify
from xlcverify.tasks.job import Job
from xlcverify.tasks.reasons import FindReasons
from xlcverify.tasks.settings import Settings

_MOST_FEATURES = 4


def _groups(names: Iterable[str]) -> frozenset[Group]:
    return frozenset(tuple(name.strip("()").split(", ")) for name in names)


class _Examination:
    def __init__(self, case: LinkedCase) -> None:
        self._case = case
        self.model = load_model(case.stored)
        self._checker = RowChecker.from_stored(model_text(self.model).encode(), {}, None)
        self._raw = RawRow(1, [case.row.get(name) for name in self.model.feature_names], "the row")

    def _findings(self, result: Storable, **forged: object) -> list[str]:
        row, certificate, record = map(json.loads, lines_of(result))
        return [
            finding.reason for finding in self._checker.check(row, record | forged, certificate)
        ]

    def _run(self, task: Callable[[Case], R]) -> R:
        result = Job(self.model, task, Settings()).strictly(self._raw)
        require_certified(result)
        return result

    def lists(self) -> None:
        case, certificate = self._case, self._run(Certify(for_bundle=True))
        require_equal("the class", certificate.prediction, case.label(case.row))
        require_equal("the AXps", set(map(_groups, certificate.axps)), case.axps())
        require_equal("the CXps", set(map(_groups, certificate.cxps)), case.cxps())
        require_equal("the checker's findings", self._findings(certificate), [])
        if "trees" in case.stored:  # A witness may have any number of a region.
            return
        record = certificate.to_dict()
        for place, cxp in enumerate(certificate.cxps):
            cells = (
                record["witnesses"][place]["changes"]
                if "witnesses" in record
                else record["changes"]
            )
            point = {**case.row, **{name: cells[name] for group in _groups(cxp) for name in group}}
            require(point in case.flipping, f"the witness {point} is impossible, or does not flip")

    def _derived_value(self, reasons: Reasons) -> None:
        case, action = self._case, reasons.action
        value = case.derived_at({**case.row, **action.changes})
        moved = {} if value == case.derived_at(case.row) else {DERIVED: value}
        stated = {name: cell and float(cell) for name, cell in action.derived.items()}
        require_equal("the derived values", stated, moved)
        if moved:
            stale: dict[str, object] = {**action.to_dict(), "derived": {}}
            require(self._findings(reasons, action=stale), "the checker accepts a stale value")

    def advice(self, constraints: Constraints) -> None:
        case = self._case
        distribution = UNIFORM if self.model.kind() is BINARY else None
        task = FindReasons(1, "gap", UNIFORM, Wording(), distribution, constraints, for_bundle=True)
        reasons = self._run(task)
        require_equal("the checker's findings", self._findings(reasons), [])
        if distribution is not None:
            fixed = _groups(reason.feature for reason in reasons.reasons)
            require_equal("the precision", reasons.precision_exact, case.precision(fixed))

        allowed = list(case.allowed_flips(constraints.immutable, constraints.rise_only))
        require_equal("the outcome", reasons.action.outcome, "change" if allowed else "impossible")
        if allowed:
            point = {**case.row, **reasons.action.changes}
            require(point in allowed, f"the change to {point} is not allowed, or does not flip")
            fewest = min(len(case.moved(other)) for other in allowed)
            require_equal("the number of changes", len(case.moved(point)), fewest)
        self._derived_value(reasons)

    def _verify(self, record: dict[str, object], *, is_true: bool) -> None:
        require_verdict(verified(self.model, self._raw, record), is_true, record)

    def other_tools(self, draw: random.Random) -> None:
        """A rule on single columns, and changes that mix the columns of two possible rows."""
        case = self._case
        fixed = draw.sample(sorted(case.row), draw.randint(1, len(case.row)))
        anchor = [f"{name} = {case.row[name] or 'nan'}" for name in fixed]
        escapes = any(all(p[name] == case.row[name] for name in fixed) for p in case.flipping)
        self._verify({"anchor": anchor, "sufficient": True}, is_true=not escapes)

        parents = [draw.choice(case.flipping or case.points) for _ in range(2)]
        point = {name: draw.choice(parents)[name] for name in case.row}
        self._verify({"changes": point}, is_true=point in case.flipping)
        if (ratio := case.derived_at(point)) is not None:
            self._verify({"changes": {**point, DERIVED: ratio + 1}}, is_true=False)


def examine_linked(draw: random.Random) -> None:
    case = linked_case(draw)
    examination = _Examination(case)
    try:
        examination.lists()
        immutable = draw.sample(["x", "a", "b"], draw.randint(0, 2))
        rise_only = draw.sample(["y"], draw.randint(0, 1))
        examination.advice(constraints_for(examination.model, immutable, rise_only, (), {}))
        examination.other_tools(draw)
    except WrongError as error:
        raise WrongError(f"{error}, for {case.row} in {json.dumps(case.stored)}") from None


def links(trial: Trial) -> None:
    if len(trial.cells) > _MOST_FEATURES:
        raise InapplicableError
    seed = json.dumps([trial.specimen.names, trial.specimen.weights()], default=str)
    examine_linked(random.Random(seed))
