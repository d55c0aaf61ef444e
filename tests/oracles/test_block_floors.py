"""The engine, the oracle and the checker each bound a block's least lead over real numbers.

Each one's floor must lie below every point that any of them finds. They find points very near the least.
"""

import json
import random
from fractions import Fraction

import pytest
from support import curve, document, oracles_row, real, row_of

import xlcverify as xv
from xlcverify.checker.model_file import read_model_file
from xlcverify.engine.blocks.versus import BlockRow
from xlcverify.oracles.judges.blocks.judge import Versus
from xlcverify.support.budget import Budget

NAMES = "abc"
STEPS = 80
OF_TWO = ["*", "*", "*", "/", "+", "-", "min", "max"]
OF_ONE = ["abs", "sqrt", "log", "log1p", "exp", "float32"]


def formula(draw, depth):
    if not depth:
        return {"column": draw.choice(NAMES)}
    inner = [draw.choice(OF_TWO), *(formula(draw, draw.randrange(depth)) for _ in range(2))]
    wrapped = [draw.choice(OF_ONE), inner], ["**", inner, draw.choice(["2", "3", "-1", "1.5"])]
    return draw.choice([inner, inner, *wrapped])


def random_model(draw):
    def weight():
        return str(draw.randint(-20, 20) / 10)

    features = []
    for name in NAMES:
        bounds = draw.choice([-1, 0.5, 0.5]), draw.choice([1.5, 2])
        bowl = curve(name, {"(x - 1.1)**2": weight(), "x": weight()}, *bounds)
        features.append(draw.choice([real(name, weight(), *bounds), bowl]))
    tie = {"formula": ["*", {"column": "a"}, ["+", {"column": "b"}, {"column": "c"}]]}
    joints = [tie, *({"formula": formula(draw, 2)} for _ in range(2))]
    joints = [joint | {"weights": [weight()]} for joint in joints]
    return document(features, "1000", version=3, inputs="float64", joint=joints)


def bounds_of_each(stored, cells):
    model = xv.load_model(stored)
    descent = BlockRow(row_of(model, cells)).descent(0, 0b111, Budget())
    versus = Versus(oracles_row(model, cells), Budget())
    (minimum,) = versus._minima_for(0b111)
    read = read_model_file(json.dumps(stored).encode()).model
    row = read.versus_row(dict(zip(NAMES, cells, strict=True)), "yes", "no")
    lead = row.when_free(row.blocks[0], frozenset(NAMES))
    for _ in range(STEPS):
        if descent.floor < descent.best:
            descent.refine()
        if minimum.floor < minimum.found:
            minimum.tighten()
        if lead.floor() < lead.attained:
            lead.narrow()
    floors = descent.floor, minimum.floor, lead.floor()
    return floors, (descent.best, minimum.found, lead.attained)


@pytest.mark.parametrize("models", [4, pytest.param(40, marks=pytest.mark.long)])
def test_no_floor_is_above_any_point(models):
    draw, tight = random.Random(models), 0
    for _ in range(models):
        stored, cells = random_model(draw), ["1.25", "0.75", "1"]
        try:
            row_of(xv.load_model(stored), cells)
        except xv.InputError:
            continue  # A formula has no value at the row.
        floors, points = bounds_of_each(stored, cells)
        assert max(floors) <= min(points), stored
        tight += max(points) - min(floors) < Fraction(1, 1000)
    assert tight >= models // 4
