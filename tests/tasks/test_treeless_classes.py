"""A forest in which some classes have no trees, so that some pairs of classes are additive."""

from itertools import permutations

import pytest
from support import document

import xlcverify as xv

NODES = [{"feature": "x", "below": "0", "yes": 1, "no": 2}, "5", "0"]


@pytest.mark.parametrize("special", [{}, {"missing": True}])
@pytest.mark.parametrize(("leader", "forested", "idle"), list(permutations(range(3))))
def test_every_row_is_certified_and_rechecks(tmp_path, leader, forested, idle, special):
    bias = ["1" if place == leader else "0" for place in range(3)]
    features = [{"name": "x", "kind": "number", **special}]
    trees = [{"class": forested, "nodes": NODES}]
    model = xv.load_model(document(features, bias, "ABC", version=2, trees=trees))
    results = xv.certify(model, [[1], [-1]], output=tmp_path / "all")
    assert [result.prediction for result in results] == ["ABC"[leader], "ABC"[forested]]
    assert [result.conditions for result in results] == [{"x": "x >= 0"}, {"x": "x < 0"}]
    assert results.certified and xv.recheck(tmp_path / "all").certified
    assert xv.explain(model, [1], smallest=True).certified
    assert xv.ffa(model, [1], method="marco").certified
    assert xv.certify(model, [1], versus="ABC"[idle], output=tmp_path / "pair").certified
    assert xv.recheck(tmp_path / "pair").certified
