"""Small builders, and a way to run the command in this process."""

import json
import math
import random
from pathlib import Path

from click.testing import CliRunner

import xlcverify as xv
from xlcverify.claims.statements import Prediction
from xlcverify.claims.subjects import RowSubject
from xlcverify.cli.main import group
from xlcverify.formats.tables.frames import rows_of
from xlcverify.model.rows import read_row
from xlcverify.oracles.confirm import confirm
from xlcverify.oracles.meaning import stored
from xlcverify.support.budget import Budget

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests" / "cases"


def document(features, bias="0", classes=("no", "yes"), **keys):
    head = {"format": "xlcverify-model", "version": 1, "classes": list(classes)}
    return head | {"bias": bias, "features": features, **keys}


def switch(name, on, off=0):
    return {"name": name, "kind": "categorical", "weights": {"off": str(off), "on": str(on)}}


def real(name, weight, lower, upper, **keys):
    ends = {"lower": str(lower), "upper": str(upper)}
    return {"name": name, "kind": "real", "weight": str(weight), **ends, **keys}


def switches(weights, bias, **keys):
    """A model of on/off features f0, f1, ..., and the row that has them all on."""
    features = [switch(f"f{i}", weight) for i, weight in enumerate(weights)]
    return xv.load_model(document(features, str(bias), **keys)), ["on"] * len(features)


def crowded(width, seed=0):
    """A row with about 2**width / sqrt(width) AXps."""
    draw = random.Random(seed)
    weights = [draw.randrange(1, 10**12) for _ in range(width)]
    return switches(weights, -(sum(weights) // 2))


def row_of(model, cells):
    return read_row(model, next(rows_of(cells, model)))


def oracles_row(model, cells):
    return stored.row_of(RowSubject(model, row_of(model, cells).values))


def obligations_of(row, label, *claims, seconds=math.inf):
    """Of a prediction and further claims, for a row within its model's bounds."""
    subject = RowSubject(row.model, row.values)
    return confirm(subject, [Prediction(label, {}), *claims], Budget(seconds)).obligations


def case(name):
    return str(CASES / name / "model.json"), str(CASES / name / "rows.csv")


def on_disk(folder, model, rows):
    xv.save_model(model, folder / "model.json")
    lines = [model.feature_names, *rows]
    (folder / "rows.csv").write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    return str(folder / "model.json"), str(folder / "rows.csv")


def cli(*arguments, stdin=None):
    return CliRunner().invoke(
        group, [str(a) for a in arguments], input=stdin, catch_exceptions=False
    )


def records(*arguments, code=0, stdin=None):
    result = cli(*arguments, "--json", stdin=stdin)
    assert result.exit_code == code, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def refusal(*arguments):
    """The one line that bad input gets."""
    result = cli(*arguments)
    assert result.exit_code == 2, result.output
    assert len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr


def as_sets(explanations):
    sets = {frozenset(names) for names in explanations}
    assert len(sets) == len(explanations)
    return sets


def curve(name, weights, lower, upper, offset="0", **keys):
    """A curved feature of one piece, over float64 unless the keys say otherwise."""
    piece = {"lower": str(lower), "upper": str(upper), "offset": offset, "weights": weights}
    return {"name": name, "kind": "curved", "inputs": "float64", "pieces": [piece], **keys}


def curved_model(features, bias="0", **keys):
    return xv.load_model(document(features, str(bias), version=3, **keys))
