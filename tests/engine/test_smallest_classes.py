"""A smallest AXp against several rivals: the engine's search and the oracle's, each against every subset."""

import random
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.optimize
from support import document, oracles_row, row_of

import xlcverify as xv
from xlcverify.engine.multiclass.covering import smaller_cover
from xlcverify.engine.threshold.reduction import reduce
from xlcverify.model.versus import versus_each
from xlcverify.oracles.judges.multiclass_sizes import sufficient_within
from xlcverify.oracles.judges.witnesses import Witnesses
from xlcverify.oracles.solvers import z3_runner
from xlcverify.support.budget import Budget, OutOfBudgetError

WIDTH = 9


def switches(points, biases):
    """Class 0 scores 0, and each rival loses its points for each feature that is on."""
    zeros = ["0"] * (len(biases) + 1)
    features = [
        {
            "name": f"f{index}",
            "kind": "categorical",
            "weights": {"off": zeros, "on": ["0", *(str(-p) for p in own)]},
        }
        for index, own in enumerate(zip(*points, strict=True))
    ]
    classes = [f"c{n}" for n in range(len(zeros))]
    return xv.load_model(document(features, ["0", *map(str, biases)], classes))


def problem(seed):
    """A model, and which sets suffice. A third have differences that no float can see."""
    draw, unit = random.Random(seed), 10**330 if seed % 3 == 0 else 1
    points = [
        [draw.randrange(7) * unit + draw.randrange(2) for _ in range(WIDTH)]
        for _ in range(draw.randint(2, 5))
    ]
    biases = [sum(draw.sample(own, draw.randint(3, 6))) for own in points]
    enough = {
        mask
        for mask in range(1 << WIDTH)
        if all(
            sum(p for at, p in enumerate(own) if mask >> at & 1) >= bias
            for own, bias in zip(points, biases, strict=True)
        )
    }
    return switches(points, biases), enough


def witnesses_against_each(model):
    row = oracles_row(model, ["on"] * len(model.features))
    return [Witnesses(row.versus(rival)) for rival in row.rivals()]


def _garbage(costs, rows, limits, **options):
    draw = np.random.default_rng(len(costs))
    duals = SimpleNamespace(marginals=draw.normal(size=len(limits)))
    return SimpleNamespace(success=True, x=draw.random(len(costs)), ineqlin=duals)


@pytest.mark.long
@pytest.mark.parametrize(
    ("programme", "seeds"),
    [(None, 90), (_garbage, 25), (lambda *a, **k: SimpleNamespace(success=False), 25)],
    ids=["sound", "garbage", "failed"],
)
def test_both_are_exact_whatever_the_floats_say(programme, seeds, monkeypatch):
    if programme:
        monkeypatch.setattr(scipy.optimize, "linprog", programme)
    beyond_one_rival = 0
    for seed in range(seeds):
        model, enough = problem(seed)
        rows = versus_each(row_of(model, ["on"] * WIDTH))
        least, thresholds = min(map(int.bit_count, enough)), [reduce(row).axp for row in rows]
        beyond_one_rival += least > max(threshold.smallest_size() for threshold in thresholds)
        found = smaller_cover(thresholds, WIDTH + 1, Budget())
        assert found in enough and found.bit_count() == least
        assert smaller_cover(thresholds, least, Budget()) is None
        rivals = witnesses_against_each(model)
        found = sufficient_within(rivals, least, Budget())
        assert found in enough and found.bit_count() == least
        assert sufficient_within(rivals, least - 1, Budget()) is None
    assert beyond_one_rival > seeds // 5


def test_alike_features_are_not_tried_in_every_order():
    model = switches([[2] * 40 + [0] * 40, [0] * 40 + [2] * 40], [21, 21])
    found = xv.explain(model, ["on"] * 80, smallest=True)
    assert (found.verdict, found.minimal, found.smallest) == ("certified", "smallest", 22)


def test_a_claim_that_only_both_rivals_together_refute():
    model = switches([[1, 1, 0], [1, 0, 1]], [1, 1])
    claim = {"row": 1, "explanations": [["f1", "f2"]], "minimal": "smallest"}
    (found,) = xv.verify(model, [["on"] * 3], [claim])
    (broken,) = (o for o in found.obligations if o.status == "refuted")
    assert (broken.claim, list(broken.counterexample["repaired"])) == ("axp-smallest", ["f0"])


def test_no_case_is_closed_without_z3(monkeypatch):
    model = switches([[1, 0], [0, 1]], [1, 1])
    rivals = witnesses_against_each(model)
    assert sufficient_within(rivals, 1, Budget()) is None
    monkeypatch.setattr(z3_runner, "_evaluate", lambda context, script: "unknown")
    with pytest.raises(OutOfBudgetError):
        sufficient_within(rivals, 1, Budget())
