"""Reasons at scale, and on a real pipeline."""

import tempfile
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import shap
from common import Setup, main, model_of, table, timed, xlcverify
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import xlcverify as xv

WIDTH, EDGES = 20, [20, 40, 60, 80]


def _shap_top_four(folder: Path, points: np.ndarray, bias: int) -> None:
    """From the same files to each row's four largest shortfalls, with the points as SHAP's inputs."""

    def terms(name: str) -> np.ndarray:
        bins = np.searchsorted(EDGES, pd.read_csv(folder / name).to_numpy(), "right")
        return points[np.arange(WIDTH), bins].astype(float)

    rows, reference = terms("rows.csv"), terms("reference.csv")
    explainer = shap.LinearExplainer(
        (np.ones(WIDTH), bias), shap.maskers.Independent(reference, max_samples=len(reference))
    )
    towards = explainer.shap_values(rows) * np.where(rows.sum(axis=1) + bias > 0, 1, -1)[:, None]
    pd.DataFrame(np.argsort(-towards)[:, :4]).to_csv(folder / "shap.csv")


def scorecard(setup: Setup) -> None:
    """reasons --no-check by shortfall, from CSV to CSV, for a 20-feature scorecard"""
    draw = np.random.default_rng(0)
    points = np.sort(draw.integers(0, 50, (WIDTH, len(EDGES) + 1)))
    bias, names, lines = -int(points.mean(axis=1).sum()), [f"f{i}" for i in range(WIDTH)], []
    features = [
        {"name": name, "kind": "binned", "edges": EDGES, "weights": own.tolist()}
        for name, own in zip(names, points, strict=True)
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        xv.save_model(model_of(features, bias), folder / "model.json")
        for file, size in (("reference", 2_000), ("rows", 10_000), ("rows", 100_000)):
            frame = pd.DataFrame(draw.integers(0, 100, (size, WIDTH)), columns=names)
            frame.to_csv(folder / f"{file}.csv", index=False)
            for jobs in {2_000: (), 10_000: (1,), 100_000: (1, 2)}[size]:
                run = xlcverify(
                    *("reasons", folder / "model.json", folder / "rows.csv", "--no-check", "-q"),
                    *("--reference", folder / "reference.csv", "--export", folder / "out.csv"),
                    *("--jobs", jobs),
                )
                if run.code:
                    raise SystemExit(run.output)
                lines.append([f"xlcverify, --jobs {jobs}", size, run.seconds, run.megabytes])
        peer = timed(lambda: _shap_top_four(folder, points, bias), 3)
    lines.append(["SHAP's LinearExplainer, in process", size, peer, ""])
    ratios = [f"{line[2] / peer:.0f}" if line[1] == size else "" for line in lines]
    table(
        ["", "rows", "seconds", "peak MB", "times SHAP's time"],
        [[*line, ratio] for line, ratio in zip(lines, ratios, strict=True)],
    )


def german(setup: Setup) -> None:
    """checked reasons for every decline of a logistic pipeline on german"""
    frame = pd.read_csv(setup.data / "tables" / "german.csv.gz", keep_default_na=False)
    rows, text = frame.iloc[:, :-1], make_column_selector(dtype_exclude="number")
    steps = make_column_transformer((OneHotEncoder(), text), remainder=StandardScaler())
    pipeline = make_pipeline(steps, LogisticRegression(max_iter=500)).fit(rows, frame["class"])
    model, found = xv.from_sklearn(pipeline, rows), []
    fixed = ["age", "age_cat", "personal_status", "foreign_worker"]
    seconds = timed(lambda: found.extend(xv.reasons(model, rows, label="bad", immutable=fixed)))
    changed = [rows.iloc[r.row - 1].to_dict() | r.action.changes for r in found]
    flipped = pipeline.predict(pd.DataFrame(changed).astype(rows.dtypes)) == "good"
    table(
        [
            "declines",
            "certified",
            "flipped",
            "sufficient",
            "mean addition",
            "mean precision",
            "seconds a row",
        ],
        [
            [
                len(found),
                sum(result.certified for result in found),
                int(flipped.sum()),
                sum(result.sufficient for result in found),
                float(Fraction(sum(len(result.addition) for result in found), len(found))),
                float(np.mean([result.precision[0] for result in found])),
                seconds / len(found),
            ]
        ],
    )


if __name__ == "__main__":
    main(scorecard, german)
