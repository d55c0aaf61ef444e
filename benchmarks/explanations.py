"""Enumeration, entailment checks, and growth with width."""

import math
import random
from fractions import Fraction
from functools import partial

import z3
from common import Setup, main, model_of, table, timed, xlcverify

import xlcverify as xv
from xlcverify.claims.subjects import RowSubject
from xlcverify.engine.threshold.enumeration import minimal_sets
from xlcverify.engine.threshold.reduction import reduce
from xlcverify.formats.tables.frames import rows_of
from xlcverify.model.rows import Row, read_row
from xlcverify.oracles.judges.entailment import Prover
from xlcverify.oracles.judges.witnesses import Witnesses
from xlcverify.oracles.meaning.stored import row_of
from xlcverify.support.budget import Budget

MILLION = 10**6


def enumeration(setup: Setup) -> None:
    """the first AXps of spam_48 row 1"""
    model, rows = setup.nbc("spam_48")
    listing = partial(xv.explain, model, rows[0], limit=MILLION, summary=True, check=False)
    command = (
        "explain",
        *setup.nbc_files("spam_48"),
        "--rows",
        1,
        "--summary",
        "--no-check",
        "--limit",
    )
    inside = timed(listing, 5)
    whole = min((xlcverify(*command, MILLION) for _ in range(5)), key=lambda run: run.seconds)
    longer = xlcverify(*command, 10 * MILLION)
    peers = [run for _ in range(3) if (run := setup.run_xpxlc("spam_48", "-x", "-n", MILLION))]
    peer = min((run.seconds for run in peers), default=math.nan)
    table(
        ["", "seconds", "times as fast as xpxlc", "peak MB"],
        [
            ["xpxlc -x, 10^6", peer, 1, ""],
            ["in process, 10^6", inside, peer / inside, ""],
            ["whole command, 10^6", whole.seconds, peer / whole.seconds, whole.megabytes],
            ["whole command, 10^7", longer.seconds, "", longer.megabytes],
        ],
    )


def _fresh_solver_confirms(row: Row, positive: bool, axp: int) -> bool:
    solver, terms = z3.Solver(), []
    for index, (feature, value) in enumerate(zip(row.model.features, row.values, strict=True)):
        terms.append(term := z3.Real(f"t{index}"))
        weights = [feature.term(value)] if axp >> index & 1 else feature.weights.values()
        solver.add(z3.Or([term == z3.RealVal(weight) for weight in weights]))
    score = z3.RealVal(row.model.score.bias) + z3.Sum(terms)
    solver.add(score <= 0 if positive else score > 0)
    return solver.check() == z3.unsat


def entailment(setup: Setup) -> None:
    """Z3 on every AXp of the first 100 adult rows, with lemmas and per-row set-up included"""
    model, cells = setup.nbc("adult")
    rows = [read_row(model, raw) for raw in rows_of(cells[:100], model)]
    work = [(row, reduce(row).positive, list(minimal_sets(reduce(row).axp))) for row in rows]
    count = sum(len(axps) for *_, axps in work)
    agreed: list[bool] = []
    ours = timed(
        lambda: agreed.extend(
            Prover(Witnesses(row_of(RowSubject(model, row.values))), Budget()).first_insufficient(
                axps
            )
            is None
            for row, _, axps in work
        )
    )
    fresh = timed(
        lambda: agreed.extend(
            _fresh_solver_confirms(row, positive, axp)
            for row, positive, axps in work
            for axp in axps
        )
    )
    if not all(agreed):
        raise SystemExit("an AXp was not confirmed")
    table(
        [f"{count:,} AXps", "ms each", "times as fast"],
        [
            ["a fresh solver per query", 1000 * fresh / count, 1],
            ["xlcverify", 1000 * ours / count, fresh / ours],
        ],
    )


def width(setup: Setup) -> None:
    """one smallest AXp of a random model, from reading the row to the printed rule"""
    draw, lines = random.Random(0), []
    for size in (1_000, 10_000, 100_000):
        weights = [{"0": 0, "1": Fraction(draw.gauss(0, 1))} for _ in range(size)]
        features = [
            {"name": f"f{i}", "kind": "categorical", "weights": w} for i, w in enumerate(weights)
        ]
        model = model_of(features)
        row = [draw.choice("01") for _ in range(size)]
        seconds = timed(partial(xv.explain, model, row, check=False), 5)
        lines.append([size, 1000 * seconds, 1e9 * seconds / (size * math.log2(size))])
    table(["features", "ms", "ns per n log2 n"], lines)


if __name__ == "__main__":
    main(enumeration, entailment, width)
