"""Importing wide models and explaining their rows, beside an earlier checkout if one is given."""

import json
import os
import subprocess
import sys
from pathlib import Path

from common import Setup, main, table

import xlcverify as xv

_WORKLOADS = Path(__file__).with_name("workloads.py")
_ROUNDS = 5


def _seconds(checkout: Path, *workload: object) -> dict[str, float]:
    """In a process of its own, which imports the package from the checkout."""
    command = [sys.executable, str(_WORKLOADS), *map(str, workload)]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
    return dict(json.loads(done.stdout))


def _side_by_side(setup: Setup, rounds: int, *workload: object) -> None:
    """The checkouts take turns, and each step's best time counts."""
    checkouts = [Path(xv.__file__).parents[1], *filter(None, [setup.earlier])]
    best: list[dict[str, float]] = [{} for _ in checkouts]
    for _ in range(rounds):
        for checkout, times in zip(checkouts, best, strict=True):
            for step, seconds in _seconds(checkout, *workload).items():
                times[step] = min(seconds, times.get(step, seconds))
    if setup.earlier is None:
        table(["", "seconds"], list(best[0].items()))
        return
    now, earlier = best
    lines = [[step, now[step], earlier[step], now[step] / earlier[step]] for step in now]
    table(["", "seconds", "earlier", "ratio"], lines)


def words(setup: Setup) -> None:
    """a BernoulliNB over 20,000 words, fitted on 2,000 random documents of about 100 words"""
    _side_by_side(setup, 1, "matrix")


def text(_: Setup) -> None:
    """the same documents as raw text"""
    checkout = Path(xv.__file__).parents[1]
    domains = {
        "deletions": ("deletions", 1),
        "deletions, with bigrams": ("deletions", 2),
        "any counts": ("counts", 1),
    }
    columns = [_seconds(checkout, "text", *arguments) for arguments in domains.values()]
    table(["seconds", *domains], ([step, *(c[step] for c in columns)] for step in columns[0]))


def rows(setup: Setup) -> None:
    """rows of models that have no text and no curves"""
    _side_by_side(setup, _ROUNDS, "rows", setup.data)


if __name__ == "__main__":
    main(words, text, rows)
