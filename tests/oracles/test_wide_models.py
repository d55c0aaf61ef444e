"""Lemmas that features of one shape share give the answers of those asked one by one."""

from fractions import Fraction

import pytest
from hypothesis import given
from strategies import models_and_rows
from support import document, oracles_row, real

import xlcverify as xv
from xlcverify.oracles.judges import entailment, shapes
from xlcverify.oracles.judges.entailment import Lemma, Prover
from xlcverify.oracles.judges.witnesses import Witnesses
from xlcverify.oracles.meaning.linear import Linear
from xlcverify.oracles.rules import parse_rule
from xlcverify.support.budget import Budget

WIDTH = shapes.WIDE + 44
HAIR = Fraction(1, 10**40)


def binned(name, weight):
    return {"name": name, "kind": "binned", "edges": ["1", "3"], "weights": ["0", weight, "-1/7"]}


def wide_model(kind):
    weights = [str(Fraction(number - 100, 97)) for number in range(WIDTH)]
    make = binned if kind == "binned" else lambda name, weight: real(name, weight, "0", "4")
    return xv.load_model(document([make(f"w{i}", w) for i, w in enumerate(weights)], "1"))


def prover_for(model):
    witnesses = Witnesses(oracles_row(model, ["2"] * WIDTH))
    assert witnesses.positive
    return witnesses, Prover(witnesses, Budget())


@pytest.fixture
def queries(monkeypatch):
    """How many lemmas are put to Z3 one by one."""
    asked, lemma = [], entailment.lemma
    monkeypatch.setattr(entailment, "lemma", lambda *a, **k: asked.append(a) or lemma(*a, **k))
    return asked


@pytest.mark.parametrize("kind", ["binned", "real"])
def test_a_wide_row_needs_no_query_for_each_feature(kind, queries):
    model = wide_model(kind)
    assert xv.explain(model, ["2"] * WIDTH).certified
    assert len(queries) < WIDTH  # The conditions are too few to be proved together.


@pytest.mark.parametrize("kind", ["binned", "real"])
@pytest.mark.parametrize("index", [0, 100, WIDTH - 1])
def test_one_floor_that_is_slightly_too_high_is_caught(kind, index):
    witnesses, prover = prover_for(wide_model(kind))
    lemmas = [Lemma(i, None, floor.term) for i, floor in enumerate(witnesses.worst)]
    assert prover.first_false_lemma(lemmas) is None
    lemmas[index] = Lemma(index, None, witnesses.worst[index].term + HAIR)
    assert prover.first_false_lemma(lemmas) == index


@pytest.mark.parametrize("condition", ["{} >= 1.999", "{} > 1.999", "{} is a number"])
def test_conditions_that_are_too_loose_are_caught(condition):
    witnesses, prover = prover_for(wide_model("real"))
    features = witnesses.features
    rules = {i: parse_rule(f, condition.format(f.name)) for i, f in enumerate(features)}
    rules |= {i: parse_rule(f, f"{f.name} <= 2") for i, f in enumerate(features[:101])}
    assert prover.first_loose_rule(rules) == 101


def test_z3_notices_candidates_that_miss_an_end(monkeypatch):
    monkeypatch.setattr(shapes, "_shapes", {})
    monkeypatch.setattr(Linear, "_landmarks", lambda self, place: (Fraction(0), Fraction(3)))
    _, prover = prover_for(wide_model("real"))
    with pytest.raises(RuntimeError, match="disagree on the range"):
        prover.prove_floors()


def test_a_set_that_is_one_feature_short_is_refuted():
    model, row = wide_model("real"), ["2"] * WIDTH
    (axp,) = xv.explain(model, row).explanations
    (result,) = xv.verify(model, row, {"row": 1, "kind": "axp", "explanations": [axp[1:]]})
    assert {o.claim for o in result.obligations if o.status == "refuted"} >= {"axp-sufficient"}


@given(models_and_rows())
def test_any_small_model_gets_the_same_record_as_if_it_were_wide(case):
    stored, row = case
    usual = xv.certify(xv.load_model(stored), row).to_dict()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shapes, "WIDE", 1)
        patch.setattr(entailment, "_ALIKE", 1)
        assert xv.certify(xv.load_model(stored), row).to_dict() == usual
