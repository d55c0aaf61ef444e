"""Probabilistic explanations on the 37 classifiers, and the programme against brute force."""

import json
import random
import resource
import sys
import tempfile
import time
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from statistics import mean

from common import Run, Setup, child, main, model_of, table, timed, xlcverify

import xlcverify as xv
from xlcverify.claims.distribution import UNIFORM
from xlcverify.claims.subjects import RowSubject
from xlcverify.oracles.judges.precision_space import Space
from xlcverify.oracles.judges.witnesses import Witnesses
from xlcverify.oracles.meaning.stored import row_of
from xlcverify.oracles.solvers import counting
from xlcverify.support.budget import Budget

HERE = Path(xv.__file__).parents[1]
GERMAN_ROWS = (2, 5, 10)  # Of the first ten, these are too dear to count.
DELTAS = ("0.90", "0.95", "0.98")

# Each checkout imports the pipeline itself, since an earlier one may not read a later model file.
_FIT = """
import sys, pandas, xlcverify
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

data, model_file, rows_file = sys.argv[1:]
frame = pandas.read_csv(data, keep_default_na=False)
rows, text = frame.iloc[:, :-1], make_column_selector(dtype_exclude="number")
steps = make_column_transformer((OneHotEncoder(), text), remainder=StandardScaler())
pipeline = make_pipeline(steps, LogisticRegression(max_iter=500)).fit(rows, frame["class"])
xlcverify.save_model(xlcverify.from_sklearn(pipeline, rows), model_file)
rows.to_csv(rows_file, index=False)
"""

# The first call loads the oracles, and takes no precision.
_ONE_CALL = """
import sys, time, pandas, xlcverify

model_file, rows_file, number = sys.argv[1:]
model = xlcverify.load_model(model_file)
row = pandas.read_csv(rows_file, keep_default_na=False).iloc[int(number) - 1].to_dict()
xlcverify.reasons(model, row, precision=False)
start = time.process_time()
xlcverify.reasons(model, row, distribution=rows_file)
print(time.process_time() - start)
"""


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


def _python_of(checkout: Path) -> list[str]:
    return ["env", f"PYTHONPATH={checkout}", sys.executable, "-P"]


def _on_processor(folder: Path, *arguments: object) -> Run:
    """A command of the checkout in this folder. Its seconds are those of the processor."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = used()
    run = child(*_python_of(folder), "-m", "xlcverify", *arguments)
    return replace(run, seconds=used() - start)


def enclosure(setup: Setup) -> None:
    """checked local PAXps at 0.95 for 100 seeded rows, as one command at the default budget"""

    def line(name: str) -> list[object]:
        _, rows = setup.nbc(name)
        numbers = sorted(random.Random(0).sample(range(1, len(rows) + 1), 100))
        chosen = ("--rows", ",".join(map(str, numbers)))
        run = _on_processor(HERE, "paxp", *setup.nbc_files(name), *chosen, "--json", "--jobs", 1)
        records = [json.loads(text) for text in run.output.splitlines()]
        certified = sum(record["verdict"] == "certified" for record in records)
        return [name, certified, run.seconds / len(records), run.megabytes]

    table(
        ["classifier", "certified of 100", "seconds a row", "peak MB"],
        map(line, ("colic", "promoters", "spam_48")),
    )


def german(setup: Setup) -> None:
    """one checked row of reasons with --distribution, for a logistic pipeline on german"""
    checkouts = {"this version": HERE} | ({"earlier": setup.earlier} if setup.earlier else {})
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        rows = Path(folder, "rows.csv")
        models = {name: Path(folder, f"{name}.json") for name in checkouts}
        for name, checkout in checkouts.items():
            data = setup.data / "tables" / "german.csv.gz"
            child(*_python_of(checkout), "-W", "ignore", "-c", _FIT, data, models[name], rows)
        for number in GERMAN_ROWS:
            for name, checkout in checkouts.items():
                options = ("--distribution", rows, "--rows", number, "--json")
                run = _on_processor(checkout, "reasons", models[name], rows, *options)
                verdict = json.loads(run.output)["verdict"]
                call = child(*_python_of(checkout), "-c", _ONE_CALL, models[name], rows, number)
                lines.append(
                    [number, name, verdict, float(call.output), run.seconds, run.megabytes]
                )
    table(["row", "", "verdict", "seconds, in Python", "whole command", "peak MB"], lines)


if __name__ == "__main__":
    main(classifiers, brute_force, spam, enclosure, german)
