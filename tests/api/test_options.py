"""Python takes what the commands take, and gives the same."""

import inspect
import pickle
import pydoc
import shutil
import warnings
from dataclasses import fields
from pathlib import Path

import click
import pytest
from support import case, cli, records

import xlcverify as xv
from xlcverify.cli.main import group
from xlcverify.support.errors import PolicyWarning
from xlcverify.tasks.settings import Settings
from xlcverify.testing import assert_certified, assert_verified

MIXED = case("mixed")
CLAIMS = str(Path(MIXED[0]).with_name("claims.jsonl"))
MODEL = xv.load_model(MIXED[0])
MORE = {
    "explain": (),
    "ffa": (),
    "paxp": (),
    "precision": (["debt"],),
    "certify": (),
    "reasons": (),
    "verify": (CLAIMS,),
}
SETTINGS = {field.name for field in fields(Settings)}


@pytest.mark.parametrize("name", MORE)
def test_a_function_and_its_command_take_the_same_settings(name):
    command = group.get_command(click.Context(group), name)
    keywords = inspect.signature(getattr(xv, name)).parameters
    assert keywords.keys() & SETTINGS == {parameter.name for parameter in command.params} & SETTINGS


def test_every_setting_is_some_functions_keyword():
    taken = {key for name in MORE for key in inspect.signature(getattr(xv, name)).parameters}
    assert taken >= SETTINGS


@pytest.mark.parametrize("name", MORE)
def test_a_function_shows_its_keywords_and_refuses_others(name):
    function = getattr(xv, name)
    assert "timeout: float | None = 60.0" in pydoc.plain(pydoc.render_doc(function))
    assert pickle.loads(pickle.dumps(function)) is function
    with pytest.raises(TypeError, match="'timeuot'"):
        function(MODEL, MIXED[1], *MORE[name], timeuot=1)


def test_a_setting_of_another_function_is_refused():
    with pytest.raises(TypeError, match="'check'"):
        xv.certify(MODEL, MIXED[1], check=False)
    with pytest.raises(TypeError, match="'forbid'"):
        xv.explain(MODEL, MIXED[1], forbid=["debt"])


@pytest.mark.parametrize("name", MORE)
def test_an_export_is_the_commands(tmp_path, name):
    getattr(xv, name)(MODEL, MIXED[1], *MORE[name], selection="1,3", export=tmp_path / "a.csv")
    more = {"precision": ["--features", "debt"], "verify": [CLAIMS]}.get(name, [])
    cli(name, *MIXED, *more, "--rows", "1,3", "--export", tmp_path / "b.csv")
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()


def test_a_breach_shows_everywhere_but_in_certified(tmp_path):
    with pytest.warns(PolicyWarning, match="breached on 2 rows") as caught:
        results = xv.certify(MODEL, MIXED[1], forbid="debt", junit=tmp_path / "a.xml")
    assert caught[0].filename == __file__
    assert (results.certified, results.exit_code, results[:1].exit_code) == (True, 1, 1)
    assert results[0].policies[0]["status"] == "breached"
    assert "Policy breached (forbid debt)" in str(results[0])
    assert str(results).endswith("Policies: breached on 2 rows")
    options = ("--forbid", "debt", "--junit", tmp_path / "b.xml")
    assert results.to_dicts() == records("certify", *MIXED, *options, code=1)
    assert (tmp_path / "a.xml").read_bytes() == (tmp_path / "b.xml").read_bytes()


def test_one_row_warns_of_a_breach_too():
    with pytest.warns(PolicyWarning):
        assert xv.certify(MODEL, [90000, 0.2, "None"], max_size=0).certified


def test_kept_policies_and_assertions_give_no_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error", PolicyWarning)
        assert xv.certify(MODEL, MIXED[1], max_size=2).exit_code == 0
        with pytest.raises(AssertionError, match="Policy breached"):
            assert_certified(MODEL, MIXED[1], forbid=["debt"])


def test_a_row_without_a_claim_is_in_the_report_of_an_assertion(tmp_path):
    claims = [xv.explain(MODEL, MIXED[1])[0]]
    with pytest.raises(AssertionError, match="No claim for 2 rows"):
        assert_verified(MODEL, MIXED[1], claims, require_all=True, junit=tmp_path / "a.xml")
    assert 'errors="2"' in (tmp_path / "a.xml").read_text()


def test_table_options_read_the_file_and_are_stated_in_the_bundle(tmp_path):
    table = tmp_path / "rows.csv"
    table.write_bytes("имя;income;debt;arrears\nЯн;90,000;0,200;None\n".encode("cp1251"))
    options = {"decimal": ",", "encoding": "cp1251", "id_column": "имя"}
    (result,) = xv.certify(MODEL, table, output=tmp_path / "b", **options)
    assert result.id == "Ян"
    assert result.conditions == xv.certify(MODEL, [90, 0.2, "None"]).conditions
    assert xv.recheck(tmp_path / "b", rows=table).certified


def test_a_selection_applies_to_any_table():
    rows = [[income, 0.2, "None"] for income in (1, 2, 3)]
    assert [result.row for result in xv.explain(MODEL, rows, selection="2-")] == [2, 3]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"missing_text": "NA"}, "how a table's file is read"),
        ({"decimal": ";"}, "give '.' or ','"),
        ({"selection": [1]}, "one string"),
        ({"selection": "9"}, "selection in Python"),
        ({"resume": True}, "only a bundle"),
        ({"export": "out.txt"}, "end the name in"),
        ({"forbid": ["dept"]}, "unknown feature"),
    ],
)
def test_a_bad_option_is_named(options, said):
    with pytest.raises(xv.InputError, match=said):
        xv.certify(MODEL, [[1, 0.2, "None"]], **options)


@pytest.mark.parametrize(
    "call",
    [
        lambda: xv.explain(MODEL, "table.csv", export="table.csv"),
        lambda: xv.paxp(MODEL, MIXED[1], distribution="table.csv", export="table.csv"),
        lambda: xv.precision(MODEL, MIXED[1], [], distribution="table.csv", export="table.csv"),
        lambda: xv.certify(MODEL, MIXED[1], delta=1, distribution="table.csv", junit="table.csv"),
        lambda: xv.reasons(MODEL, MIXED[1], reference="table.csv", junit="table.csv"),
        lambda: xv.verify(MODEL, MIXED[1], "claims.jsonl", junit="claims.jsonl"),
        lambda: xv.certify(xv.load_model("model.json"), MIXED[1], junit="model.json"),
        lambda: xv.certify(MODEL, MIXED[1], junit="out.csv", export="out.csv"),
        lambda: xv.certify(MODEL, MIXED[1], output="B", junit="B/junit.xml"),
    ],
)
def test_no_output_costs_another_file(tmp_path, monkeypatch, call):
    monkeypatch.chdir(tmp_path)
    shutil.copy(MIXED[0], "model.json")
    shutil.copy(MIXED[1], "table.csv")
    shutil.copy(CLAIMS, "claims.jsonl")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(xv.InputError, match=r"also an input|another output|bundle's folder"):
        call()
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_compare_takes_the_options_of_a_file(tmp_path):
    table = tmp_path / "shares.csv"
    table.write_text("key;income;debt;arrears\na;1,000;0,500;0,500\n")
    reference = xv.ffa(MODEL, MIXED[1], selection="1")
    assert xv.compare(reference, table, id_column="key", decimal=",").error == 0
