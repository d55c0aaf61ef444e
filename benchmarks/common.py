"""What the benchmarks share: arguments, timing, child processes and tables."""

import argparse
import compileall
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import xlcverify as xv


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    code: int
    output: str


@dataclass(frozen=True)
class Setup:
    data: Path
    xpxlc: Path | None
    earlier: Path | None
    rounds: int = 3

    def nbc(self, name: str) -> tuple[xv.Model, list[dict[str, str]]]:
        folder = self.data / "nbc" / name
        return xv.load_model(folder / "model.xlc"), read_csv(folder / "rows.csv")

    def nbc_files(self, name: str) -> tuple[Path, Path]:
        return self.data / "nbc" / name / "model.xlc", self.data / "nbc" / name / "rows.csv"

    def nbc_names(self) -> list[str]:
        return sorted(path.parent.name for path in self.data.glob("nbc/*/model.xlc"))

    def run_xpxlc(self, name: str, *flags: object) -> Run | None:
        if self.xpxlc is None:
            return None
        folder, scripts = self.data / "nbc" / name, self.xpxlc / "scripts"
        files = ("-f", folder / "model.xlc", "-i", folder / "row1.inst")
        run = child("perl", "-I", scripts, scripts / "xpxlc", *flags, *files)
        if run.code:
            raise SystemExit(f"xpxlc exited with {run.code}")
        return run


def model_of(features: Sequence[object], bias: int = 0) -> xv.Model:
    head = {"format": "xlcverify-model", "version": 1, "classes": ["no", "yes"]}
    return xv.load_model(head | {"bias": bias, "features": features})


def scorecard(width: int) -> xv.Model:
    """Each feature gives from 1 to 9 points if it is on, and the cutoff is half of them all."""
    draw = random.Random(0)
    points = [draw.randint(1, 9) for _ in range(width)]
    features = [
        {"name": f"f{index}", "kind": "categorical", "weights": {"off": 0, "on": on}}
        for index, on in enumerate(points)
    ]
    return model_of(features, -(sum(points) // 2))


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as stream:
        return list(csv.DictReader(stream))


# A child's peak memory starts from its parent's, so a small process stands in between.
_MEASURE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as report:
    print(time.perf_counter() - start, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status), file=report)
"""


def child(*command: object) -> Run:
    with tempfile.NamedTemporaryFile("r") as report:
        arguments = [sys.executable, "-S", "-c", _MEASURE, report.name, *map(str, command)]
        output = subprocess.run(arguments, stdout=subprocess.PIPE, text=True, check=True).stdout
        seconds, megabytes, code = report.read().split()
    return Run(float(seconds), float(megabytes), int(code), output)


def xlcverify(*arguments: object) -> Run:
    return child(sys.executable, "-m", "xlcverify", *arguments)


def timed(work: Callable[[], object], repeats: int = 1) -> float:
    """The best of several times."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (
            f"{c:.3g}"
            if isinstance(c, float) and c < 1000
            else f"{c:,.0f}"
            if isinstance(c, int | float)
            else c
            for c in row
        )
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main(*benchmarks: Callable[[Setup], None]) -> None:
    by_name = {benchmark.__name__: benchmark for benchmark in benchmarks}
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--xpxlc", type=Path, help="a checkout of expxlc, to compare with")
    parser.add_argument("--earlier", type=Path, help="an earlier checkout, to compare with")
    parser.add_argument(
        "--rounds", type=int, default=3, help="for checking.py and verified.py, how many to time"
    )
    parser.add_argument("--only", choices=by_name, action="append")
    arguments = parser.parse_args()
    compileall.compile_dir(Path(xv.__file__).parent, quiet=1)  # As installing a wheel does.
    print(f"xlcverify {xv.__version__}, Python {sys.version.split()[0]}, {os.cpu_count()} cores")
    for name in arguments.only or by_name:
        print(f"\n## {name}: {by_name[name].__doc__}")
        by_name[name](Setup(arguments.data, arguments.xpxlc, arguments.earlier, arguments.rounds))
