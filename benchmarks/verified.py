"""The verified checker beside check.py, as whole commands on the same bundles."""

import random
import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from common import Run, Setup, child, main, scorecard, table

import xlcverify as xv
from xlcverify.bundle.verified import find_program

EFFORT = 4  # Enough for every row here, in both checkers.


def accepted(*command: object) -> Run:
    run = child(*command, "--effort", EFFORT)
    if run.code:
        raise SystemExit(run.output)
    return run


def compared(name: str, bundles: Sequence[Path], program: str) -> list[object]:
    """The two checkers take turns."""
    usual, verified = [], []
    for folder in bundles:
        usual.append(accepted(sys.executable, "-I", folder / "check.py", folder))
        verified.append(accepted(program, folder))
    ratios = [ours.seconds / theirs.seconds for ours, theirs in zip(verified, usual, strict=True)]
    seconds = [statistics.median(run.seconds for run in runs) for runs in (verified, usual)]
    peaks = [max(run.megabytes for run in runs) for runs in (verified, usual)]
    return [name, *seconds, statistics.median(ratios), max(ratios), *peaks]


def bundle(folder: Path, model: xv.Model, rows: Sequence[object]) -> Path:
    xv.certify(model, rows, output=folder, recheck=False)
    return folder


def counted_bundles(folder: Path, model: xv.Model, rows: Sequence[object]) -> Iterator[Path]:
    """One for each counted row, in the order of checker.py."""
    for number in random.Random(0).sample(range(1, len(rows) + 1), 200):
        own = folder / str(number)
        (result,) = xv.certify(model, [rows[number - 1]], output=own, recheck=False)
        if result.counted:
            yield own


def checkers(setup: Setup) -> None:
    """seconds are medians, and ratios are of the verified checker's time to check.py's"""
    program = find_program()
    if program is None:
        raise SystemExit("the verified checker is not built; run make proofs")
    adult, people = setup.nbc("adult")
    spam, mails = setup.nbc("spam_48")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        repeated = {
            "1,000 `adult` rows": bundle(folder / "adult", adult, people[:1000]),
            "`spam_48` row 1155, listed": bundle(folder / "listed", spam, [mails[1154]]),
            "a scorecard of 300 features, counted": bundle(
                folder / "points", scorecard(300), [["on"] * 300]
            ),
        }
        lines = [
            compared(title, [made] * setup.rounds, program) for title, made in repeated.items()
        ]
        counted = list(islice(counted_bundles(folder, spam, mails), 20))
        lines.append(compared("20 counted `spam_48` rows, one at a time", counted, program))
    header = ["", "seconds", "`check.py`", "median ratio", "worst ratio", "peak MB", "`check.py`"]
    table(header, lines)


if __name__ == "__main__":
    main(checkers)
