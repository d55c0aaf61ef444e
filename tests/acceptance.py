"""What every import must give: the source's classes, certified reasons, and changes that work."""

import numpy as np
import pandas as pd

import xlcverify as xv


def applicants(rows=240):
    """Made-up rows, a binary label and one of three classes."""
    draw = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "pay": draw.gamma(3, 2, rows).round(2) + 0.5,
            "debt": np.where(draw.random(rows) < 0.1, np.nan, draw.normal(size=rows).round(2)),
            "cards": draw.integers(0, 3, rows),
            "home": draw.choice(["own", "rent", "boat"], rows),
        }
    )
    lead = frame.pay / 3 - frame.debt.fillna(1) + (frame.home == "own") + draw.normal(size=rows)
    grades = np.array(["low", "mid", "top"])[np.digitize(lead, [1.5, 3])]
    return frame, np.where(lead > 2.3, "good", "bad"), grades


def german(data):
    table = pd.read_csv(data / "tables" / "german.csv.gz")
    return table.iloc[:, :-1], table.iloc[:, -1]


def classes(model, rows):
    return [result.prediction for result in xv.explain(model, rows, check=False)]


def _cell(change, column):
    """A suggested value, in the type that the source takes."""
    if change is None:
        return np.nan
    if column.dtype.kind == "b":
        return str(change) == "True"
    if column.dtype.kind in "fiu":
        return 777 if change == "(other)" else float(change)
    return change


def _changed(rows, changes):
    records = rows.to_dict("records")
    for record, cells in zip(records, changes, strict=True):
        record |= {name: _cell(cell, rows[name]) for name, cell in cells.items()}
    return pd.DataFrame(records).astype(dict.fromkeys(rows.select_dtypes("float32"), "float32"))


def assert_accepted(model, rows, predict, folder, explained=50):
    """``predict`` is the source's own, and takes a frame."""
    expected = [str(label) for label in predict(rows)]
    assert len(set(expected)) > 1
    assert classes(model, rows) == expected
    first = rows[:explained]
    if len(model.classes) == 2 and model.is_additive:
        results = xv.reasons(model, first, precision=False, output=folder)
        changes = [result.action.changes for result in results]
    else:
        assert xv.certify(model, first, output=folder).certified
        results = xv.explain(model, first, kind="cxp")
        changes = [result.witnesses[0].changes for result in results]
    assert results.certified
    assert xv.recheck(folder, model=model, rows=first).certified
    after = predict(_changed(first, changes))
    assert [str(new) != old for new, old in zip(after, expected, strict=False)] == [True] * len(
        first
    )
