"""What every import of trees must give: the estimator's classes everywhere, and witnesses that flip it."""

import json
import math

import numpy as np
import pandas as pd
from acceptance import applicants

import xlcverify as xv
from xlcverify.formats.models.writer import model_text
from xlcverify.formats.tables.containers import given_rows
from xlcverify.formats.tables.frames import bound_rows
from xlcverify.model.rows import read_row

X, Y, GRADES = applicants()
X = X.assign(debt=X.debt.mask(X.index % 7 == 0, 0.0))
NUMBERS = X.drop(columns="home")
DECLARED = X.astype({"home": "category"})


def public(data, name):
    table = pd.read_csv(data / "tables" / f"{name}.csv.gz", keep_default_na=False)
    return table.iloc[:, :-1], table.iloc[:, -1]


def predictions(model, rows):
    """Read as ``explain`` reads them, and scored exactly, with no search."""
    raws = bound_rows(given_rows(rows), model, None, alike=True)
    return [model.label_at(read_row(model, raw).values) for raw in raws]


def assert_agrees(model, rows, predict):
    assert predictions(model, rows) == [str(label) for label in predict(rows)]


def _around(numbers):
    """Each with its neighbours among the floats of both widths."""
    found = set()
    for width in (np.float32, np.float64):
        own = np.array(numbers, width)
        for near in (own, np.nextafter(own, width(-np.inf)), np.nextafter(own, width(np.inf))):
            found.update(near.tolist())
    return sorted(found)


def _probe_values(feature, thresholds):
    if feature.kind == "categorical":
        listed = [int(label) if label in feature.types else label for label in feature.weights]
        unseen = [777 if feature.types else "tent"] * (feature.other is not None)
        return listed + unseen + [math.nan] * (feature.missing is not None)
    numbers = [
        0,
        *map(float, (*feature.edges, *feature.special)),
        *filter(math.isfinite, thresholds),
    ]
    if feature.grid.integer:
        values = sorted({math.floor(x) + step for x in numbers for step in (-1, 0, 1)})
    else:
        values = [*_around(numbers), -0.0, 1e-36, -1e-36, 1e-60]
    return values + [math.nan] * (feature.missing is not None)


def _like(frame, rows):
    return frame.astype(dict.fromkeys(rows.select_dtypes("category"), "category"))


def probes(model, rows, thresholds=None):
    """``thresholds`` are the library's own, by column. The other columns are those of the rows."""
    frames = []
    for feature in model.features:
        if feature.name not in model.unused:
            values = _probe_values(feature, (thresholds or {}).get(feature.name, ())) * 2
            base = rows.sample(len(values), replace=True, random_state=0)
            frames.append(base.assign(**{feature.name: values}))
    return _like(pd.concat(frames, ignore_index=True), rows)


def _cell(feature, change):
    if change is None:
        return math.nan
    if feature.kind != "categorical":
        return float(change)
    if change == feature.unlisted_label:
        return 777 if feature.types else "tent"
    return int(change) if str(change) in feature.types else change


def assert_witnesses_flip(model, rows, predict):
    features = dict(zip(model.feature_names, model.features, strict=True))
    results = xv.explain(model, rows, kind="cxp")
    assert results.certified
    records, promised = [], []
    for record, result in zip(rows.to_dict("records"), results, strict=True):
        witness = result.witnesses[0]
        assert witness.prediction != result.prediction
        records.append(record | {n: _cell(features[n], c) for n, c in witness.changes.items()})
        promised.append(witness.prediction)
    assert [str(label) for label in predict(_like(pd.DataFrame(records), rows))] == promised


def assert_bundle_is_accepted(model, rows, folder):
    assert xv.certify(model, rows, output=folder).certified
    assert xv.recheck(folder, model=model, rows=rows).certified


def assert_faithful(model, rows, predict, thresholds=None, folder=None):
    """After a round trip through its file."""
    model = xv.load_model(json.loads(model_text(model)))
    assert_agrees(model, rows, predict)
    assert_agrees(model, probes(model, rows, thresholds), predict)
    assert_witnesses_flip(model, rows[:4], predict)
    if folder is not None:
        assert_bundle_is_accepted(model, rows[:2], folder)
