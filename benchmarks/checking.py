"""What the oracles' checks cost for each row, beside an earlier checkout if one is given."""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from common import Setup, main, table

import xlcverify as xv

_WORKLOAD = Path(__file__).with_name("checking_workload.py")
_ROUNDS = 3
_FIRST_ROWS = 200


class _Timing(NamedTuple):
    """Processor milliseconds a row, and a digest of the records."""

    first: float
    later: float
    digest: str


def _distinct_rows(source: Path, folder: Path, most: int | None) -> list[Path]:
    """Files of the first rows and of the later ones, in a seeded order. No row comes twice."""
    header, *lines = source.read_text().splitlines(keepends=True)
    rows = sorted(set(lines))
    random.Random(0).shuffle(rows)
    parts = {"first.csv": rows[:_FIRST_ROWS], "later.csv": rows[_FIRST_ROWS:][:most]}
    for name, part in parts.items():
        (folder / name).write_text("".join([header, *part]))
    return [folder / name for name in parts]


def _timed_in(checkout: Path, question: str, files: list[Path]) -> _Timing:
    command = [sys.executable, str(_WORKLOAD), question, *map(str, files)]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    return _Timing(*json.loads(subprocess.check_output(command, env=environment)))


def _lines(checkouts: list[Path], question: str, files: list[Path]) -> list[list[object]]:
    """The checkouts take turns, and each one's best time counts."""
    rounds = [[_timed_in(each, question, files) for each in checkouts] for _ in range(_ROUNDS)]
    if len({timing.digest for timings in rounds for timing in timings}) > 1:
        raise SystemExit(f"the records of {question} differ between runs")
    lines: list[list[object]] = []
    for part in ("first", "later"):
        by_checkout = zip(*rounds, strict=True)
        now, *earlier = (min(getattr(timing, part) for timing in own) for own in by_checkout)
        comparison = [earlier[0], earlier[0] / now] if earlier else []
        lines.append([question, part, now, *comparison])
    return lines


def adult(setup: Setup) -> None:
    """distinct rows of `adult`: the first 200 of a process, and those after them"""
    model, source = setup.nbc_files("adult")
    checkouts = [Path(xv.__file__).parents[1], *filter(None, [setup.earlier])]
    header = ["", "rows", "ms a row", *(["earlier", "times as fast"] if setup.earlier else [])]
    with tempfile.TemporaryDirectory() as folder:
        files = [model, *_distinct_rows(source, Path(folder), setup.rows)]
        questions = ("unchecked", "explain", "certify")
        table(header, (line for each in questions for line in _lines(checkouts, each, files)))


if __name__ == "__main__":
    main(adult)
