"""Probabilistic explanations on the 37 classifiers, and the programme against brute force."""

import random
import time
from fractions import Fraction
from statistics import mean

from common import Setup, main, model_of, table, timed, xlcverify

import xlcverify as xv
from xlcverify.claims.distribution import UNIFORM
from xlcverify.claims.subjects import RowSubject
from xlcverify.oracles.judges.precision_space import Space
from xlcverify.oracles.judges.witnesses import Witnesses
from xlcverify.oracles.meaning.stored import row_of
from xlcverify.oracles.solvers import counting
from xlcverify.support.budget import Budget

DELTAS = ("0.90", "0.95", "0.98")


def _line(setup: Setup, name: str) -> list[object]:
    model, rows = setup.nbc(name)
    rows = random.Random(0).sample(rows, 10)
    line: list[object] = [
        name,
        float(mean(r.smallest for r in xv.explain(model, rows, check=False))),
    ]
    for delta in DELTAS:
        start = time.perf_counter()
        found = xv.paxp(model, rows, delta, check=False)
        milliseconds = 1000 * (time.perf_counter() - start) / len(rows)
        share = xv.paxp(model, rows, delta, timeout=10).verdicts["certified"] / len(rows)
        size, precision = (
            mean(len(r.explanation) for r in found),
            mean(r.precision[0] for r in found),
        )
        line.append(f"{size:.1f} / {precision:.3f} / {milliseconds:.0f} / {share:.0%}")
    return line


def classifiers(setup: Setup) -> None:
    """ten seeded rows each; PAXp size / precision / ms unchecked / certified within 10 s"""
    table(
        ["classifier", "AXp size", *(f"δ = {d}" for d in DELTAS)],
        (_line(setup, n) for n in setup.nbc_names()),
    )


def brute_force(setup: Setup) -> None:
    """the precision of the empty set over 10^8 points: eight features of ten categories"""
    draw = random.Random(0)
    features = [
        {
            "name": f"f{i}",
            "kind": "categorical",
            "weights": {str(k): draw.gauss(0, 1) for k in range(10)},
        }
        for i in range(8)
    ]
    model = model_of(features)
    witnesses = Witnesses(row_of(RowSubject(model, ("0",) * 8)))
    question = Space(witnesses, UNIFORM, Budget()).question(0)
    answers: set[Fraction] = set()
    plain = timed(
        lambda: answers.add(counting.every_point(*question, wins_ties=witnesses.wins_ties))
    )
    ours = timed(
        lambda: answers.add(xv.precision(model, ["0"] * 8, [], check=False).precision_exact), 3
    )
    if len(answers) != 1:
        raise SystemExit("the two disagree")
    table(
        ["", "seconds", "times as fast"],
        [["every point", plain, 1], ["the programme, exact", ours, plain / ours]],
    )


def spam(setup: Setup) -> None:
    """the first 100 spam_48 rows at 0.95, unchecked"""
    model, rows = setup.nbc("spam_48")
    times = [timed(lambda row=row: xv.paxp(model, row, check=False)) for row in rows[:100]]
    run = xlcverify("paxp", *setup.nbc_files("spam_48"), "--rows", "1-100", "--no-check", "--quiet")
    table(
        ["mean seconds", "slowest", "peak MB", "outcome"],
        [[mean(times), max(times), run.megabytes, run.output.splitlines()[-1]]],
    )


if __name__ == "__main__":
    main(classifiers, brute_force, spam)
