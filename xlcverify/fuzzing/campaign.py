"""Running cases in order on a few sandboxes, and turning each new fault into a saved, small case."""

import hashlib
import json
import math
import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count, islice, takewhile
from pathlib import Path
from queue import SimpleQueue
from typing import Protocol

from xlcverify.formats.files import display_name, file_errors, replacing
from xlcverify.fuzzing.command_line import join_command
from xlcverify.fuzzing.findings import Fault, Report
from xlcverify.fuzzing.generators import generate, truths_of
from xlcverify.fuzzing.sandbox import Sandbox, let_queues_end
from xlcverify.fuzzing.shrinking import shrink
from xlcverify.fuzzing.specimen import Specimen, load_specimen
from xlcverify.fuzzing.traits import corners_of, traits_of
from xlcverify.results.campaign import Campaign, Failure
from xlcverify.support.budget import Budget
from xlcverify.support.errors import InputError, located

_SHRINKING_SECONDS = 30
_FEW_FEATURES = 4


class Target(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def supports(self) -> Sequence[str]: ...
    @property
    def arguments(self) -> Sequence[str]:
        """What names it on the command line."""

    def prepare(self) -> None: ...
    def examine(
        self, box: Sandbox, specimen: Specimen, seconds: float, sample: str | None, only: str | None
    ) -> Report: ...


@dataclass(frozen=True)
class _Case:
    """A stored case has its ``folder``, and is examined in full and left as it is."""

    number: int
    specimen: Specimen
    folder: Path | None = None


def _stored(folder: Path) -> Iterator[_Case]:
    folders = sorted(path.parent for path in folder.rglob("model.json"))
    if not folders:
        raise InputError(
            f"{display_name(folder)} holds no case; give a folder with model.json and rows.csv"
        )
    for number, found in enumerate(folders, 1):
        specimen = load_specimen(found)
        with located(display_name(found / "rows.csv")):
            specimen.require_valid()
        yield _Case(number, specimen, found)


@dataclass
class Run:
    target: Target
    traits: frozenset[str]
    seed: int
    timeout: float
    jobs: int
    output: Path | None
    keep_going: bool
    advance: Callable[[], None]
    _boxes: SimpleQueue[Sandbox] = field(default_factory=SimpleQueue)

    def _examine(
        self, specimen: Specimen, seconds: float, sample: str | None, only: str | None = None
    ) -> Report:
        box = self._boxes.get()
        try:
            return self.target.examine(box, specimen, seconds, sample, only)
        finally:
            self._boxes.put(box)

    def _reports(self, cases: Iterable[_Case]) -> Generator[tuple[_Case, Report], None, None]:
        boxes = [Sandbox(self.target.prepare) for _ in range(self.jobs)]
        for box in boxes:
            self._boxes.put(box)
        pending: deque[tuple[_Case, Future[Report]]] = deque()
        threads, source = ThreadPoolExecutor(self.jobs), iter(cases)
        ahead = 2 if self.jobs == 1 else 8 * self.jobs  # One slow case must not idle the others.
        try:
            while True:
                for case in islice(source, ahead - len(pending)):
                    sample = None if case.folder else f"{self.seed} {case.number}"
                    work = threads.submit(self._examine, case.specimen, self.timeout, sample)
                    pending.append((case, work))
                if not pending:
                    return
                case, work = pending.popleft()
                yield case, work.result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            for box in boxes:
                box.close()
            threads.shutdown()
            let_queues_end()

    def _shrunk(self, specimen: Specimen, fault: Fault) -> tuple[Specimen, Fault]:
        # While a hang is shrunk every success costs a timeout, so that is cut, and then confirmed.
        seconds = min(self.timeout, max(1, self.timeout / 10)) if fault.kind == "hang" else None
        budget = Budget(_SHRINKING_SECONDS)

        def fails(candidate: Specimen) -> bool:
            report = self._examine(candidate, seconds or self.timeout, None, fault.property)
            return fault.is_like(report.fault)

        small = shrink(specimen, fails, self.traits, budget)
        if len(small.names) > _FEW_FEATURES:  # No edit may lead there, though a small case exists.
            budget = Budget(_SHRINKING_SECONDS)
            fresh = (generate(self.seed, -n, self.traits, _FEW_FEATURES) for n in range(1, 1500))
            if found := next(
                filter(fails, takewhile(lambda _: budget.remaining() > 0, fresh)), None
            ):
                small = shrink(found, fails, self.traits, Budget(_SHRINKING_SECONDS))
        again = self._examine(small, self.timeout, None, fault.property).fault
        return (small, again) if again and fault.is_like(again) else (specimen, fault)

    def _failure(self, case: _Case, fault: Fault, found_after: float) -> Failure:
        specimen, folder = case.specimen, case.folder
        if folder is None:
            specimen, fault = self._shrunk(specimen, fault)
        files = specimen.files()
        if folder is None and self.output is not None:
            digest = hashlib.sha256(json.dumps([files, self.target.name]).encode()).hexdigest()
            folder = self.output / f"{fault.property}-{digest[:8]}"
            with file_errors(folder, "write"):
                folder.mkdir(parents=True, exist_ok=True)
            specimen.save(folder)
        replay = ["xlcverify", "fuzz", "--replay", str(folder), *self.target.arguments]
        replay += ["--timeout", f"{self.timeout:g}"] if fault.kind == "hang" else []
        failure = Failure(
            case=case.number,
            **vars(fault),
            features=len(specimen.names),
            seconds=found_after,
            model=files["model.json"],
            rows=files["rows.csv"],
            folder=str(folder) if folder else None,
            replay=join_command(replay) if folder else None,
        )
        if folder is not None and case.folder is None:
            with replacing(folder / "failure.txt") as stream:
                stream.write(f"{failure._headline()}\n{failure.replay}\n".encode())
        return failure

    def _over(self, cases: Iterable[_Case], seed: int | None) -> Campaign:
        start, done, declined, shrinking = time.monotonic(), 0, 0, 0.0
        held, covered = Counter[str](), Counter[str]()
        doubts: Counter[str] = Counter()
        faults: Counter[tuple[str, str]] = Counter()
        failures = []
        with closing(self._reports(cases)) as reports:
            for case, report in reports:
                done += 1
                self.advance()
                held.update(report.held)
                if report == Report():
                    declined += 1
                    continue
                truths = truths_of(case.specimen)
                covered.update(traits_of(case.specimen, truths).union(*map(corners_of, truths)))
                doubts.update(filter(None, [report.doubt]))
                if fault := report.fault:
                    faults[fault.kind, fault.property] += 1
                    if case.folder or faults[fault.kind, fault.property] == 1:
                        now = time.monotonic()
                        failures.append(self._failure(case, fault, now - start - shrinking))
                        shrinking += time.monotonic() - now
                    if not (self.keep_going or case.folder):
                        break
            seconds = time.monotonic() - start - shrinking
        return Campaign(
            target=self.target.name,
            seed=seed,
            cases=done,
            seconds=seconds,
            failed=faults.total(),
            declined=declined,
            inconclusive=doubts.total(),
            properties=dict(sorted(held.items())),
            coverage=dict(sorted(covered.items())),
            failures=tuple(failures),
            _doubt=next(iter(doubts), None),
        )

    def campaign(self, cases: int | None, seconds: float | None) -> Campaign:
        end = time.monotonic() + (seconds or math.inf)
        numbers = takewhile(lambda n: n == 1 or time.monotonic() < end, islice(count(1), cases))
        return self._over(
            (_Case(n, generate(self.seed, n, self.traits)) for n in numbers), self.seed
        )

    def replay(self, folder: Path) -> Campaign:
        return self._over(list(_stored(folder)), None)
