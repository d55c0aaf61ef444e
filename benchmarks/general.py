"""Several classes, and boosted trees."""

import random
from collections.abc import Callable
from functools import partial

import pandas as pd
import z3
from common import Setup, main, table, timed
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

import xlcverify as xv
from xlcverify.formats.tables.frames import rows_of
from xlcverify.model.rows import Row, read_row
from xlcverify.model.trees import Split
from xlcverify.oracles.solvers import marco
from xlcverify.support.budget import Budget

ROWS = 200


def _both(task: Callable[..., xv.Results], model: xv.Model, rows: object) -> list[object]:
    """The rows, those certified, and milliseconds a row unchecked and checked."""
    found: list[xv.Explanation] = []
    unchecked = timed(lambda: task(model, rows, check=False))
    checked = timed(lambda: found.extend(task(model, rows)))
    times = (1000 * seconds / len(found) for seconds in (unchecked, checked))
    return [len(found), sum(result.certified for result in found), *times]


def classes(setup: Setup) -> None:
    """logistic regressions on scikit-learn's bundled data"""
    lines = []
    for name, what, task in (
        ("iris", "FFA", xv.ffa),
        ("wine", "FFA", xv.ffa),
        ("digits", "one AXp", xv.explain),
        ("digits", "a smallest AXp", partial(xv.explain, smallest=True)),
    ):
        rows, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
        pipeline = make_pipeline(StandardScaler(), LogisticRegression(max_iter=500))
        model = xv.from_sklearn(pipeline.fit(rows, labels), rows)
        chosen = rows[random.Random(0).sample(range(len(rows)), min(ROWS, len(rows)))]
        lines.append([f"{name}, {what}", len(model.classes), *_both(task, model, chosen)])
    table(["", "classes", "rows", "certified", "ms unchecked", "ms checked"], lines)


def _plain_z3(row: Row) -> Callable[[int], bool]:
    """The test of sufficiency that comes first to mind: one solver for the row, and a selector per feature."""
    model, solver = row.model, z3.Solver()
    places = range(len(row.values))
    xs, absent, fixed = (
        [make(f"{n}{i}") for i in places]
        for make, n in ((z3.Real, "x"), (z3.Bool, "m"), (z3.Bool, "s"))
    )
    codes = [list(f.weights) if f.kind == "categorical" else None for f in model.features]
    for i, value in enumerate(row.values):
        own = z3.RealVal(codes[i].index(value) if codes[i] else value)
        solver.add(z3.Implies(fixed[i], z3.And(xs[i] == own, z3.Not(absent[i]))))
        if codes[i]:
            solver.add(z3.Or([xs[i] == code for code in range(len(codes[i]))]))

    def term(nodes: tuple[object, ...], at: int) -> z3.ArithRef:
        if not isinstance(node := nodes[at], Split):
            return z3.RealVal(node)
        x, own = xs[node.feature], codes[node.feature]
        tests = [x == own.index(label) for label in sorted(node.among)]
        tests += [] if node.below is None else [x < z3.RealVal(node.below)]
        passes = z3.If(absent[node.feature], node.missing, z3.Or(tests))
        return z3.If(passes, term(nodes, node.yes), term(nodes, node.no))

    (score,) = model.scores
    total = z3.RealVal(score.bias) + z3.Sum([term(tree.nodes, 0) for tree in score.trees])
    solver.add(total < 0 if model.label_at(row.values) == model.classes[1] else total >= 0)
    return lambda mask: solver.check([fixed[i] for i in places if mask >> i & 1]) == z3.unsat


def trees(setup: Setup) -> None:
    """exact FFA of XGBoost with 25 trees of depth 3, on 200 test rows; MARCO over Z3 on the first 40"""
    lines = []
    for name in ("compas", "adult"):
        frame = pd.read_csv(setup.data / "tables" / f"{name}.csv.gz", keep_default_na=False)
        rows, labels = frame.iloc[:, :-1], pd.factorize(frame.iloc[:, -1], sort=True)[0]
        rows = rows.astype({c: "category" for c in rows if rows[c].dtype.kind not in "if"})
        train, test, known, _ = train_test_split(rows, labels, test_size=0.2, random_state=0)
        fitted = XGBClassifier(n_estimators=25, max_depth=3, enable_categorical=True, n_jobs=1)
        model, few = xv.from_xgboost(fitted.fit(train, known), train), test[:40]
        ours: list[int] = []
        theirs: list[int] = []
        engine = timed(lambda: ours.extend(r.count for r in xv.ffa(model, few, check=False)))  # noqa: B023
        tests = (_plain_z3(read_row(model, raw)) for raw in rows_of(few, model))
        found = (marco.explanations(len(model.features), suffices, Budget()) for suffices in tests)
        plain = timed(lambda: theirs.extend(sum(k == "axp" for k, _ in each) for each in found))  # noqa: B023
        if ours != theirs:
            raise SystemExit("the counts differ")
        lines.append(
            [name, *_both(xv.ffa, model, test[:ROWS]), 1000 * plain / len(few), plain / engine]
        )
    header = ["rows", "certified", "ms unchecked", "ms checked", "ms, MARCO over Z3"]
    table(["", *header, "the engine, times as fast"], lines)


if __name__ == "__main__":
    main(classes, trees)
