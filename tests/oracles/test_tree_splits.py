"""The engine's case splits on trees are replayed, by the oracle and by the checker, and never believed."""

import json

import pytest
from checker.forging import Bundle
from checker.small_models import stump, trees
from support import cli

import xlcverify as xv
from xlcverify.checker import tree_search
from xlcverify.claims.tree_splits import Cases, Escape
from xlcverify.engine.trees.forest import Forest
from xlcverify.engine.trees.least_sum import Ensemble
from xlcverify.oracles.judges import guided_forest
from xlcverify.oracles.judges.forest import ForestJudge

UNIT = f"1/{2**70}"
NUMBERS = [{"name": name, "kind": "number"} for name in "xyz"]
# The trees of y cancel, as do those of z, which only case splits can show. Then x = 1 leads by one unit.
FOREST = [stump("x", 0, UNIT, below="1")] + [
    stump(name, *leaves, below="1") for name in "yz" for leaves in ((1, -1), (-1, 1))
]
MODEL = trees(NUMBERS, FOREST)
ROW = [1, 0, 0]


@pytest.fixture(autouse=True)
def without_z3(monkeypatch):
    monkeypatch.setattr(guided_forest, "FEW_NODES", 0)


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return Bundle(tmp_path_factory.mktemp("splits"), MODEL, "x,y,z\n1,0,0\n")


def sufficiency(result):
    return next(own for own in result.obligations if own.claim == "axp-sufficient")


def test_z3_is_asked_only_for_small_trees_or_on_request(monkeypatch):
    asked, ask = [], ForestJudge._flipping_moves
    monkeypatch.setattr(
        ForestJudge, "_flipping_moves", lambda *given: asked.append(1) or ask(*given)
    )
    result = xv.explain(xv.load_model(MODEL), ROW)
    assert (result.explanations, result.verdict, sufficiency(result).oracle) == (
        (("x",),),
        "certified",
        "splits",
    )
    assert not asked
    assert xv.explain(xv.load_model(MODEL), ROW, second_opinion=True).certified and len(asked) == 1
    monkeypatch.setattr(guided_forest, "FEW_NODES", 15)
    assert xv.explain(xv.load_model(MODEL), ROW).certified and len(asked) == 2


def test_the_command_takes_a_second_opinion(bundle):
    files = (bundle.folder.parent / name for name in ("own.json", "own.csv"))
    assert "1 certified" in cli("explain", *files, "--second-opinion").stdout


FORGERIES = {
    "a case is left out": lambda steps: steps[:-1],
    "there are steps left over": lambda steps: [*steps, 0],
    "the bound of a case falls short": lambda steps: [*steps[:-3], 0],
    "is no split": lambda steps: [2, *steps[1:]],
    "a case has no point": lambda steps: [1, *steps, *steps],
}


@pytest.mark.parametrize("reason", FORGERIES)
def test_the_oracle_rejects_forged_steps(monkeypatch, reason):
    honest = Forest.settle

    def forged(*given):
        found = honest(*given)
        return Cases(FORGERIES[reason](found.steps)) if isinstance(found, Cases) else found

    monkeypatch.setattr(Forest, "settle", forged)
    result = xv.explain(xv.load_model(MODEL), ROW)
    assert result.verdict == "inconclusive" and reason in sufficiency(result).detail


@pytest.mark.parametrize("reason", FORGERIES)
def test_the_checker_rejects_forged_steps(bundle, capsys, reason):
    (certificate,) = bundle.certificates
    (entry,) = certificate["splits"]
    assert entry["fixed"] == ["x"] and len(entry["cases"]["no"]) == 7
    forged = entry | {"cases": {"no": FORGERIES[reason](entry["cases"]["no"])}}
    assert bundle.verdict(certificates=[certificate | {"splits": [forged]}]) == 1
    assert reason in capsys.readouterr().out


def test_a_bound_that_is_one_unit_too_high_is_rejected(monkeypatch, bundle):
    search = Ensemble.search
    monkeypatch.setattr(Ensemble, "search", lambda own, goal, *rest: search(own, goal - 1, *rest))
    result = xv.explain(xv.load_model(MODEL), ROW)
    assert result.explanations == ((),)
    assert result.verdict == "inconclusive" and "falls short" in sufficiency(result).detail

    (certificate,) = bundle.certificates
    without_x = certificate["splits"][0] | {"fixed": []}
    assert bundle.verdict(certificates=[certificate | {"splits": [without_x]}]) == 1


def test_an_escape_that_keeps_the_class_is_no_witness(monkeypatch):
    monkeypatch.setattr(Forest, "settle", lambda *_: Escape([]))
    with pytest.raises(RuntimeError, match="keeps the prediction"):
        xv.explain(xv.load_model(MODEL), ROW)


def test_the_checker_needs_no_search(bundle, monkeypatch):
    monkeypatch.setattr(tree_search, "MOST_LEAVES_SEEN", 1)
    assert bundle.verdict() == 0
    (certificate,) = bundle.certificates
    without = {key: value for key, value in certificate.items() if key != "splits"}
    assert bundle.verdict(certificates=[without]) == 3


def test_each_rival_needs_its_steps(tmp_path, monkeypatch):
    monkeypatch.setattr(tree_search, "MOST_LEAVES_SEEN", 1)
    forest = [own | {"class": place % 3} for place, own in enumerate(FOREST[::-1] * 2)]
    model = trees(NUMBERS, forest, ["0", "0", "0.5"], ["a", "b", "c"])
    own = Bundle(tmp_path, model, "x,y,z\n1,0,0\n0,3,0\n0,0,3\n")
    assert own.verdict() == 0
    certificates = json.loads(json.dumps(own.certificates))
    certificates[0]["splits"][0]["cases"].popitem()
    assert own.verdict(certificates=certificates) == 1


@pytest.mark.parametrize("leaves", [8, 9, 17, 33, 64, 65, 300])
def test_a_tree_of_any_size_has_its_least_leaf_found(leaves):
    """A chain of splits, beside a small tree. Only the last bin of x, or y, can lose the lead."""
    nodes = []
    for place in range(leaves - 1):
        nodes += [
            {"feature": "x", "below": place, "yes": 2 * place + 1, "no": 2 * place + 2},
            str(5 + place),
        ]
    model = xv.load_model(trees(NUMBERS, [{"nodes": [*nodes, "-1"]}, stump("y", 2, 0, below="1")]))
    result = xv.certify(model, [0, 0, 0])
    assert result.certified and result.axps == (("x",), ("y",))
