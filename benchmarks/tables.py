"""Whole tables, unchecked, as whole commands from CSV to CSV on one job, beside SHAP."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shap
from common import Run, Setup, main, model_of, table, timed, xlcverify
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import xlcverify as xv

ROWS, REFERENCE_ROWS, REPEATS = 100_000, 2_000, 3
WIDTH, EDGES = 20, [20, 40, 60, 80]
HEADER = ["", "seconds", "peak MB", "times SHAP's time"]


def _shap_top_four(
    folder: Path, inputs: Callable[[pd.DataFrame], Any], weights: Any, bias: float
) -> None:
    """From the same files to the four of each row's inputs that fall shortest."""
    rows, reference = (inputs(pd.read_csv(folder / f"{own}.csv")) for own in ("rows", "reference"))
    masker = shap.maskers.Independent(reference, max_samples=len(reference))
    values = shap.LinearExplainer((weights, bias), masker).shap_values(rows)
    towards = values * np.where(rows @ weights + bias > 0, 1, -1)[:, None]
    pd.DataFrame(np.argsort(-towards)[:, :4]).to_csv(folder / "shap.csv")


def _write(folder: Path, model: xv.Model, rows: pd.DataFrame) -> None:
    xv.save_model(model, folder / "model.json")
    rows.to_csv(folder / "rows.csv", index=False)
    rows[:REFERENCE_ROWS].to_csv(folder / "reference.csv", index=False)


def _run(folder: Path, command: str, *flags: object, repeats: int = REPEATS) -> Run:
    arguments = [command, folder / "model.json", folder / "rows.csv", "--no-check", "-q", *flags]
    if command == "reasons":
        arguments += ["--reference", folder / "reference.csv"]
    runs = [xlcverify(*arguments, "--export", folder / "out.csv") for _ in range(repeats)]
    if runs[0].code:
        raise SystemExit(runs[0].output)
    return min(runs, key=lambda run: run.seconds)


def _lines(folder: Path, peer: Callable[[], None], *commands: str) -> Iterator[list[object]]:
    seconds = timed(peer, REPEATS)
    yield ["SHAP's LinearExplainer, in process", seconds, "", 1]
    for command in commands:
        run = _run(folder, *command.split())
        yield [f"`{command}`", run.seconds, run.megabytes, run.seconds / seconds]


def _write_scorecard(folder: Path, count: int) -> Callable[[], None]:
    """Returns SHAP's run, which has the points as its inputs."""
    draw, names = np.random.default_rng(0), [f"f{place}" for place in range(WIDTH)]
    points = np.sort(draw.integers(0, 50, (WIDTH, len(EDGES) + 1)))
    bias = -int(points.mean(axis=1).sum())
    features = [
        {"name": name, "kind": "binned", "edges": EDGES, "weights": own.tolist()}
        for name, own in zip(names, points, strict=True)
    ]
    rows = pd.DataFrame(draw.integers(0, 100, (count, WIDTH)), columns=names)
    _write(folder, model_of(features, bias), rows)

    def terms(frame: pd.DataFrame) -> Any:
        bins = np.searchsorted(EDGES, frame.to_numpy(), "right")
        return points[np.arange(WIDTH), bins].astype(float)

    return partial(_shap_top_four, folder, terms, np.ones(WIDTH), bias)


def scorecard(setup: Setup) -> None:
    """20 features with five bins each"""
    with tempfile.TemporaryDirectory() as name:
        peer = _write_scorecard(Path(name), ROWS)
        table(HEADER, _lines(Path(name), peer, "explain", "reasons --no-precision", "reasons"))


def logistic(setup: Setup) -> None:
    """a pipeline with ten scaled columns and ten one-hot columns"""
    draw = np.random.default_rng(0)
    numbers = {f"x{i}": draw.normal(50 * i, 10 + 30 * i, ROWS).round(i % 3) for i in range(10)}
    labels = {f"c{i}": draw.choice([f"k{j}" for j in range(3 + i)], ROWS) for i in range(10)}
    rows, text = pd.DataFrame(numbers | labels), make_column_selector(dtype_exclude="number")
    steps = make_column_transformer(
        (OneHotEncoder(), text), remainder=StandardScaler(), sparse_threshold=0
    )
    inputs = steps.fit_transform(sample := rows[:REFERENCE_ROWS])
    scores = inputs @ draw.normal(size=inputs.shape[1]) + draw.logistic(size=len(inputs))
    pipeline = make_pipeline(steps, LogisticRegression()).fit(sample, scores > np.median(scores))
    bounds = {name: (column.min(), column.max()) for name, column in numbers.items()}
    weights, bias = pipeline[-1].coef_[0], pipeline[-1].intercept_[0]
    with tempfile.TemporaryDirectory() as name:
        _write(Path(name), xv.from_sklearn(pipeline, sample, bounds=bounds), rows)
        peer = partial(_shap_top_four, Path(name), steps.transform, weights, bias)
        table(HEADER, _lines(Path(name), peer, "explain", "reasons --no-precision"))


def growth(setup: Setup) -> None:
    """reasons --no-precision for the scorecard, once at each size"""
    lines = []
    for count in (ROWS, 10 * ROWS):
        with tempfile.TemporaryDirectory() as name:
            _write_scorecard(Path(name), count)
            run = _run(Path(name), "reasons", "--no-precision", repeats=1)
        lines.append([count, run.seconds, run.megabytes])
    table(["rows", "seconds", "peak MB"], lines)


if __name__ == "__main__":
    main(scorecard, logistic, growth)
