"""The checker's own rulings on no-flip and on unused columns, and what a forger might do to them."""

import json

import pytest
from block_models import FAMILY
from documents import WORDS, text_document
from forging import Bundle, run
from linked_models import loan_document
from small_models import LINES, LOAN
from support import cli, document, switch

from xlcverify.tasks import ffa
from xlcverify.tasks.case import Case

PLAIN = document([switch("a", 1), switch("b", 2), switch("c", 4)], "-5")
PLAIN_ROW = "a,b,c,sex\non,on,on,F\n"
BORROWER = "low,sex,high,role,debt\n650,F,690,Single,13\n"
# A model and a row, with a name that keeps the policy and one that breaches it.
KINDS = {
    "tie": (PLAIN, PLAIN_ROW, "a", "b"),
    "classes": (LINES, "x,y\n3,0\n", "y", "x"),
    "trees": (LOAN, "age,home\n20,own\n", "home", "age"),
    "exclusions": (FAMILY, "sex,role,id\nF,wife,1\n", "id", "sex"),
    "derived": (loan_document(bias="-13.5"), BORROWER, "sex", "debt"),
    "text": (text_document(WORDS), "text\nfree now\n", "now", "free"),
}


def forged(bundle, **keys):
    (result,) = bundle.results
    return bundle.verdict(results=[result | {"no_flip": result["no_flip"] | keys}])


@pytest.mark.parametrize("kind", KINDS)
def test_a_breach_is_confirmed_and_cannot_be_hidden(tmp_path, capsys, kind):
    model, rows, _, name = KINDS[kind]
    bundle = Bundle(tmp_path, model, rows, "--no-flip", name, code=1)
    assert (bundle.manifest["version"], bundle.verdict()) == (3, 0)
    assert f"policy no-flip {name}: breached on 1 row (1)" in capsys.readouterr().out

    (result,) = bundle.results
    assert bundle.verdict(results=[result | {"no_flip": {"features": [name], "flips": False}}]) == 1
    assert f"policy no-flip {name}: undecided" in capsys.readouterr().out
    assert bundle.verdict(results=[{k: v for k, v in result.items() if k != "no_flip"}]) == 1
    unbacked = [each for each in result["obligations"] if each["claim"] != "no-flip"]
    assert bundle.verdict(results=[result | {"obligations": unbacked}]) == 1
    assert forged(bundle, prediction=result["prediction"]) == 1
    assert forged(bundle, changes={}) == 1


@pytest.mark.parametrize("kind", KINDS)
def test_a_kept_policy_is_confirmed_and_cannot_be_passed_off_as_another(tmp_path, capsys, kind):
    model, rows, name, other = KINDS[kind]
    bundle = Bundle(tmp_path, model, rows, "--no-flip", name)
    assert bundle.verdict() == 0
    assert f"policy no-flip {name}: kept" in capsys.readouterr().out

    bundle.manifest["options"]["no_flip"] = [name, other]
    assert bundle.verdict() == 1
    assert "no_flip is not the record's" in capsys.readouterr().out
    assert forged(bundle, features=[name, other]) == 1
    assert "can alter the decision" in capsys.readouterr().out


def test_a_breach_cannot_be_made_up(tmp_path):
    bundle = Bundle(tmp_path, PLAIN, PLAIN_ROW, "--no-flip", "a")
    for changes in ({"a": "off"}, {"a": "off", "b": "off"}, {"a": "neither"}):
        assert forged(bundle, flips=True, changes=changes, prediction="no") == 1


def test_the_derived_cells_of_a_breach_are_computed_again(tmp_path):
    model, rows, _, name = KINDS["derived"]
    bundle = Bundle(tmp_path, model, rows, "--no-flip", name, code=1)
    assert [forged(bundle, derived=cells) for cells in ({}, {"burden": "0.01"})] == [1, 1]
    assert forged(bundle, changes={"debt": "-1"}, derived={"burden": repr(-1 / 650)}) == 1


def test_a_breach_against_one_rival(tmp_path):
    bundle = Bundle(tmp_path, LINES, "x,y\n3,0\n", "--no-flip", "x", "--versus", "b", code=1)
    assert (bundle.verdict(), forged(bundle, prediction="a")) == (0, 1)


def test_it_rules_on_a_row_whose_lists_are_not_complete(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(ffa, "_complete_lists", lambda *_: None)
    policies = "--no-flip", "home", "--forbid", "home"
    bundle = Bundle(tmp_path, LOAN, "age,home\n20,own\n", *policies, code=3)
    assert bundle.verdict() == 3
    printed = capsys.readouterr().out
    assert "policy no-flip home: kept" in printed
    assert "policy forbid home: undecided" in printed


def test_it_rules_on_a_counted_row(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(Case, "checkable", 0)
    bundle = Bundle(tmp_path, PLAIN, PLAIN_ROW, "--no-flip", "b", code=1)
    assert (bundle.results[0]["counted"], bundle.verdict()) == (True, 0)
    assert "policy no-flip b: breached" in capsys.readouterr().out


def test_only_what_the_model_lacks_can_be_called_unused(tmp_path, capsys):
    grouped = switch("c", 4) | {"columns": {"off": "c0", "on": "c1"}}
    model = PLAIN | {"features": [*PLAIN["features"][:2], grouped]}
    bundle = Bundle(tmp_path, model, PLAIN_ROW, "--forbid", "sex")
    assert cli("recheck", bundle.folder).exit_code == 0
    assert bundle.verdict() == 0
    assert "never uses the column sex\npolicy forbid sex: kept" in capsys.readouterr().out
    for name in ("c", " C", "c1"):
        bundle.manifest["options"] |= {"forbid": [name], "unused": [name]}
        assert bundle.verdict() == 1
        assert "said to be unused, and the model has it" in capsys.readouterr().out


def test_an_older_version_cannot_hold_these_policies(tmp_path):
    bundle = Bundle(tmp_path, PLAIN, PLAIN_ROW, "--no-flip", "a")
    (bundle.folder / "manifest.json").write_text(json.dumps(bundle.manifest | {"version": 2}))
    assert run(bundle.folder) == 2
