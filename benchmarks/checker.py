"""The standalone checker on rows whose AXps are counted, and not listed. Times are of CPU."""

import os
import random
import re
import statistics
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path

from common import Run, Setup, child, main, scorecard, table

import xlcverify as xv

HEADER = ["Rows", "Counted", "Confirmed", "Median s", "Slowest s", "Peak MB", "Slowest refusal, s"]


def seconds_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def checked_alone(model: xv.Model, row: object, number: int) -> Run | None:
    """One row's own bundle, put to its own check.py. None if the row is not counted."""
    with tempfile.TemporaryDirectory() as folder:
        (result,) = xv.certify(model, [row], output=folder, recheck=False)
        if not result.counted:
            return None
        before = seconds_of_children()
        run = child(sys.executable, "-I", Path(folder, "check.py"), folder)
        run = replace(run, seconds=seconds_of_children() - before)
    if run.code:
        effort = re.search(r"try --effort \d+", run.output)
        if effort is None:
            raise SystemExit(f"row {number}: {run.output}")
        print(f"row {number}, with {result.count:,} AXps: {effort[0]}", flush=True)
    return run


def summary(name: str, runs: Iterable[Run | None]) -> list[object]:
    counted = [run for run in runs if run is not None]
    seconds = [run.seconds for run in counted if run.code == 0]
    refusals = [run.seconds for run in counted if run.code]
    peak = max(run.megabytes for run in counted)
    times = [statistics.median(seconds), max(seconds)]
    return [name, len(counted), len(seconds), *times, peak, max(refusals, default="")]


def published(setup: Setup) -> None:
    """the first 100 counted rows of spam_48 in a seeded order, at the default effort"""
    model, rows = setup.nbc("spam_48")
    numbers = random.Random(0).sample(range(1, len(rows) + 1), 200)
    runs = (checked_alone(model, rows[number - 1], number) for number in numbers)
    table(HEADER, [summary("spam_48", islice(filter(None, runs), 100))])


def scorecards(_: Setup) -> None:
    """one row of a wide scorecard with points from 1 to 9, and a cutoff at half of them"""
    lines = []
    for width in (100, 300):
        run = checked_alone(scorecard(width), ["on"] * width, 1)
        lines.append(summary(f"a scorecard of {width} features", [run]))
    table(HEADER, lines)


if __name__ == "__main__":
    main(published, scorecards)
