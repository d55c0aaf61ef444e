"""Certified FFA for every published row, in one run that can be stopped and resumed.

Each row is tried with ever longer budgets until it is certified. Every try is a line of the log, and a
run starts from what the log already has. A row that repeats another, of the very same model, takes its result.
"""

import argparse
import hashlib
import json
import resource
import time
from collections import Counter, defaultdict
from collections.abc import Hashable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

from common import Setup, table

import xlcverify as xv

BUDGETS = (2, 60, 600)
"""Seconds. The first is short, so that over some ten thousand AXps are recounted, and not checked one by one."""


class Try(NamedTuple):
    name: str
    row: int
    budget: int
    verdict: str
    counted: bool
    count: int | None
    cpu_seconds: float
    peak_megabytes: int


@cache
def published(data: Path, name: str) -> tuple[xv.Model, list[dict[str, str]]]:
    return Setup(data, None, None).nbc(name)


def attempt(data: Path, name: str, row: int, budget: int) -> Try:
    model, rows = published(data, name)
    start = time.process_time()
    result = xv.ffa(model, rows[row - 1], timeout=budget)
    seconds = round(time.process_time() - start, 4)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    return Try(name, row, budget, result.verdict, result.counted, result.count, seconds, peak)


def read_log(log: Path) -> list[Try]:
    """A line that was cut short is dropped."""
    whole, _, _ = (log.read_text() if log.exists() else "").rpartition("\n")
    log.write_text(whole + "\n" if whole else "")
    return [Try(*json.loads(line)) for line in whole.splitlines()]


@cache
def model_digest(data: Path, name: str) -> str:
    model, _ = Setup(data, None, None).nbc_files(name)
    return hashlib.sha256(model.read_bytes()).hexdigest()


def question(data: Path, name: str, row: int) -> Hashable:
    """Two classifiers are one file under different names for its features and categories."""
    model, rows = published(data, name)
    cells = rows[row - 1]
    return model_digest(data, name), *(
        feature.weights[cells[feature.name]] for feature in model.features
    )


def run(data: Path, log: Path, names: list[str], jobs: int) -> list[Try]:
    """Returns the tries of every row. Those of a repeated row cost nothing."""
    rows = [(name, row) for name in names for row in range(1, len(published(data, name)[1]) + 1)]
    distinct = {question(data, *row): row for row in reversed(rows)}
    tries: dict[Hashable, dict[int, Try]] = defaultdict(dict)
    for done in read_log(log):
        tries[question(data, done.name, done.row)].setdefault(done.budget, done)

    def is_due(key: Hashable, budget: int) -> bool:
        return all(t.budget != budget and t.verdict == "inconclusive" for t in tries[key].values())

    with ProcessPoolExecutor(jobs) as workers, log.open("a", buffering=1) as stream:
        for budget in BUDGETS:
            due = sorted(
                (data, *row, budget) for key, row in distinct.items() if is_due(key, budget)
            )
            for done in workers.map(attempt, *zip(*due, strict=True)):
                print(json.dumps(done), file=stream)
                tries[question(data, done.name, done.row)][budget] = done
    return [
        done
        if (done.name, done.row) == row
        else done._replace(name=row[0], row=row[1], cpu_seconds=0)
        for row in rows
        for done in tries[question(data, *row)].values()
    ]


def report(tries: list[Try]) -> None:
    """Classifiers whose every row was listed at the first budget share a line."""
    last = {(done.name, done.row): done for done in tries}
    apart = {done.name for done in last.values() if done.counted or done.verdict != "certified"}
    totals: defaultdict[str, Counter[object]] = defaultdict(Counter)
    for done in tries:
        line = totals[done.name if done.name in apart else "the others"]
        line["seconds"] += done.cpu_seconds
        if done is last[done.name, done.row]:
            line["rows"] += 1
            line["most"] = max(line["most"], done.count or 0)
            if done.verdict == "certified":
                line.update([done.budget, "counted" if done.counted else "listed"])
    keys = ["rows", "listed", "counted", *BUDGETS, "most", "seconds"]
    header = ["", "rows", "certified by list", "by count", *(f"at {s} s" for s in BUDGETS)]
    lines = [[name, *(line[key] for key in keys)] for name, line in sorted(totals.items())]
    table([*header, "most AXps", "CPU seconds"], lines)
    remaining = [
        f"{t.name} {t.row} ({t.verdict})" for t in last.values() if t.verdict != "certified"
    ]
    print(f"\nPeak memory: {max(done.peak_megabytes for done in tries):,} MB.")
    print(f"Not certified, of {len(last):,} rows: {', '.join(remaining) or 'none'}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("log", type=Path, help="where the run keeps its progress")
    parser.add_argument("--only", action="append", metavar="NAME", help="one classifier")
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()
    chosen = given.only or Setup(given.data, None, None).nbc_names()
    report(run(given.data, given.log, chosen, given.jobs))
