"""The stretch of the pipeline that a bundle adds: each row is checked, stored, and then passed on."""

import logging
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from xlcverify.bundle.checking import BundleChecker, Opinion, overruled
from xlcverify.bundle.lines import Lines, Storable, line_of, lines_of
from xlcverify.bundle.writer import Bundle
from xlcverify.model.rows import RawRow
from xlcverify.results.base import RowError
from xlcverify.running.runner import on_workers
from xlcverify.support.text import plural
from xlcverify.tasks.settings import Settings

_log = logging.getLogger(__name__)


class _Ready(NamedTuple):
    result: Storable
    lines: Lines
    opinion: Opinion


@dataclass(frozen=True)
class _ForStoring:
    """A worker's whole share of a row, so that more workers also check faster."""

    work: Callable[[RawRow], Storable]
    checker: BundleChecker | None

    def __call__(self, raw: RawRow) -> _Ready:
        result = self.work(raw)
        lines = lines_of(result)
        if self.checker is None or isinstance(result, RowError):
            return _Ready(result, lines, Opinion())
        opinion = self.checker(lines)
        if opinion.objection is not None:
            result = overruled(result, opinion.objection)
            lines = lines_of(result)
        return _Ready(result, lines, opinion)


@dataclass
class _Doubts:
    """The certified rows that are beyond the checker's limits."""

    count: int = 0
    first: str = ""
    efforts: list[int] = field(default_factory=list)

    def add(self, row: int, opinion: Opinion) -> None:
        self.count += 1
        self.first = self.first or f"row {row} ({opinion.doubt})"
        if opinion.effort is not None:
            self.efforts.append(opinion.effort)

    def _outlook(self) -> str:
        if not self.efforts:
            return "may end as unconfirmed"
        outlook = f"will end as unconfirmed unless it is given about --effort {max(self.efforts)}"
        if others := self.count - len(self.efforts):
            outlook += f", which may not be enough for {others:,} of these rows"
        return outlook

    def tell(self) -> None:
        if self.count:
            _log.warning(
                "the standalone checker could not confirm %s within its limits, starting with %s. "
                "It found nothing false there, and the oracles' verdict stands, but a recheck of "
                "the bundle %s",
                plural(self.count, "certified row"),
                self.first,
                self._outlook(),
            )


@contextmanager
def stored_results(
    bundle: Bundle, work: Callable[[RawRow], Any], rows: Iterator[RawRow], settings: Settings
) -> Iterator[Iterator[Any]]:
    """Every row's result, those of an earlier run first. Taking the last finishes the bundle."""
    with bundle.opened(rows) as to_do, closing(_results(bundle, work, to_do, settings)) as results:
        yield results


def _results(
    bundle: Bundle, work: Callable[[RawRow], Storable], rows: Iterator[RawRow], settings: Settings
) -> Generator[Storable, None, None]:
    checker = bundle.checker() if settings.recheck else None
    doubts = _Doubts()
    if checker is not None and bundle.kept:
        _check_kept_rows(bundle, checker, settings, doubts)
    yield from map(bundle.kept_result, bundle.kept_lines())

    fresh = on_workers(_ForStoring(work, checker), rows, settings)
    with closing(fresh), bundle.appending() as append:
        for ready in fresh:
            append(ready.result, ready.lines)
            if ready.opinion.doubt is not None:
                doubts.add(ready.result.row, ready.opinion)
            yield ready.result
    bundle.finish(checker)
    doubts.tell()


def _check_kept_rows(
    bundle: Bundle, checker: BundleChecker, settings: Settings, doubts: _Doubts
) -> None:
    """The earlier run may have had no checker, and its files may have changed since."""
    amended: dict[int, bytes] = {}
    with closing(on_workers(checker, bundle.kept_lines(), settings)) as opinions:
        for place, (opinion, lines) in enumerate(zip(opinions, bundle.kept_lines(), strict=True)):
            if opinion.doubt is not None:
                doubts.add(bundle.kept_result(lines).row, opinion)
            if opinion.objection is None:
                continue
            result = bundle.kept_result(lines)
            if not isinstance(result, RowError):
                amended[place] = line_of(overruled(result, opinion.objection).to_dict())
    if amended:
        bundle.amend(amended)
