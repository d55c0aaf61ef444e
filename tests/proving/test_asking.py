"""Properties from options and files, and what is written."""

import json
from xml.etree import ElementTree

import pytest
from support import case, cli, document, records, refusal, switch

import xlcverify as xv
from xlcverify.testing import assert_proved

MODEL, ROWS = case("mixed")
HOLDS = 'name = "Debt <never> helps"\ndecreasing = "debt"\n'


def test_records_exit_codes_and_junit(tmp_path):
    asked = ["--increasing", "income,debt", "--decreasing", "arrears: None, Some"]
    found = records("prove", MODEL, *asked, "--junit", tmp_path / "j.xml", code=1)
    assert [own["verdict"] for own in found] == ["certified", "refuted", "certified"]
    assert found[1]["swing"] == {"least": "3", "most": "3"}
    assert found[2]["asked"]["order"] == ["None", "Some"]
    cases = ElementTree.parse(tmp_path / "j.xml").findall(".//testcase")
    assert [len(own.findall("failure")) for own in cases] == [0, 1, 0]
    assert "The largest fall in score is 3." in cases[1][0].text


def test_python_gives_the_commands_records():
    typed = records("prove", MODEL, "--independent-of", "arrears", "--data", ROWS, code=1)
    results = xv.prove(xv.load_model(MODEL), independent_of=["arrears"], data=ROWS)
    assert isinstance(results, xv.Results)
    assert (results.to_dicts(), results.exit_code) == (typed, 1)


def test_the_assertion_shows_the_counterexample():
    model = xv.load_model(MODEL)
    assert assert_proved(model, increasing="income").certified
    with pytest.raises(AssertionError, match="With debt = "):
        assert_proved(model, increasing=["income", "debt"])


def test_a_printed_rule_can_be_pasted():
    rule = "IF   income >= 90000\nAND  debt <= 0.2\nTHEN approved"
    assert cli("prove", MODEL, "--rule", rule).exit_code == 0


def test_where_and_class_are_inherited_and_a_path_is_from_the_files_folder(tmp_path):
    xv.save_model(xv.load_model(MODEL), tmp_path / "old.json")
    (tmp_path / "p.toml").write_text(
        'where = "debt < 0.5"\nclass = "declined"\nsame-as = "old.json"\n'
        '[[property]]\nincreasing = ["debt"]\nwhere = ["arrears = Some"]\n'
    )
    found = records("prove", MODEL, "--properties", tmp_path / "p.toml", "--where", "income > 5")
    assert [own["property"] for own in found] == [
        "old.json makes the same decisions, where income > 5 and debt < 0.5",
        "the score for declined never falls as debt rises, "
        "where income > 5 and debt < 0.5 and arrears = Some",
    ]


@pytest.mark.parametrize(
    "saved",
    [
        HOLDS.encode("utf-8-sig"),
        HOLDS.replace("\n", "\r\n").encode(),
        HOLDS.replace("\n", "\r").encode(),
        HOLDS.encode("utf-16"),
    ],
)
def test_a_file_as_people_save_it(tmp_path, saved):
    (tmp_path / "p.toml").write_bytes(saved)
    (record,) = records("prove", MODEL, "--properties", tmp_path / "p.toml")
    assert record["name"] == "Debt <never> helps"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "it has no property"),
        ("decreasing = debt", "it is not TOML"),
        ('[[property]]\nincreasng = "debt"', "property 1: unknown key 'increasng' (did you mean"),
        ('[[property]]\nname = "x"', "property 1: it asks nothing"),
        ("increasing = []", "increasing is empty"),
        ("rules = 3", "rules has '3'; give text"),
        ('rule = "a"\nrules = "b"', "two spellings"),
        ('[[property]]\nincreasing = "dept"', "property 1: increasing: unknown column 'dept'"),
        ('same_as = "absent.json"', "absent.json: cannot read it"),
        pytest.param("#" * 2**20 + "\n", "over the limit of 1 MiB", id="large"),
    ],
)
def test_a_bad_file(tmp_path, text, words):
    (tmp_path / "p.toml").write_text(text)
    assert words in refusal("prove", MODEL, "--properties", tmp_path / "p.toml")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "nothing to prove"),
        (["--independent-of", ""], "is empty"),
        (["--independent-of", "arears"], "did you mean 'arrears'"),
        (["--increasing", "arrears"], "have no order; list them"),
        (["--increasing", "debt: a, b"], "has its own order"),
        (["--rule", "debt > 1"], "is no rule"),
        (["--rule", "IF debt > 0 THEN aproved"], "did you mean 'approved'"),
        (["--rule", "IF debt > 1 THEN declined"], "no value of 'debt' is left"),
        (["--independent-of", "arrears", "--where", "arrears = Some"], "one value"),
        (["--increasing", "debt", "--where", "debt = 0"], "in which 'debt' can rise"),
        (["--increasing", "debt", "--where", ""], "where is empty"),
        (["--independent-of", "debt", "--class", "approved"], "whose score"),
        (["--same-as", case("radio")[0]], "give both the same names"),
        (["--increasing", "debt", "--junit", MODEL], "also an input"),
    ],
)
def test_bad_options(options, words):
    assert words in refusal("prove", MODEL, *options)


def test_two_spellings_of_a_category_are_not_taken_for_one(tmp_path):
    upper = {"name": "a", "kind": "categorical", "weights": {"OFF": "0", "on": "1"}, "other": "5"}
    for name, feature in (("one", switch("a", 1)), ("other", upper)):
        (tmp_path / name).write_text(json.dumps(document([feature])))
    assert "spell it alike" in refusal("prove", tmp_path / "one", "--same-as", tmp_path / "other")


def test_several_classes_need_to_be_told_whose_score():
    line = {"name": "x", "kind": "real", "weight": [0, 1, 2], "lower": 0, "upper": 1}
    model = xv.load_model(document([line], [0, 0, 0], "abc"))
    with pytest.raises(xv.InputError, match="whose score"):
        xv.prove(model, increasing="x")
    verdicts = [xv.prove(model, increasing="x", label=label)[0].verdict for label in "bc"]
    assert verdicts == ["refuted", "certified"]
