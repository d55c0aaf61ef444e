"""Exclusions and formulas, as the tool prints them and as people type them."""

import json

import pytest
from support import cli, document, real, refusal

import xlcverify as xv
from xlcverify.formats.conditions.names import Names
from xlcverify.importers.dependence.declarations import Declarations
from xlcverify.importers.dependence.declaring import declared
from xlcverify.importers.dependence.formula_text import read_formula
from xlcverify.model.blocks.wording import exclusion_text, formula_text


def categories(name, *labels, **keys):
    weights = {label: str(place) for place, label in enumerate(labels)}
    return {"name": name, "kind": "categorical", "weights": weights, **keys}


DOCUMENT = document(
    [
        categories("Sex", "Female", "Male"),
        categories("bed and board", "rest and food", "in-law", "a, b", "x > 3", missing="0"),
        categories("kids", "0", "1", "2"),
        categories("Age", "Age <= 28.00", "28.00 < Age <= 37.00"),
        real("years", 1, 0, 50, integer=True, special={"-1": "0"}, missing="0"),
        real("debt-rate", 1, 0, "0.9"),
    ]
)
MODEL = xv.load_model(DOCUMENT)


def excluded(*texts):
    return declared(MODEL, Declarations(exclude=texts), None).exclusions


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("sex=='female' AND years<18", ["Sex = Female and years <= 17"]),
        (
            "bed and board = rest and food and Sex != Male",
            ['"bed and board" = "rest and food" and Sex != Male'],
        ),
        ("`bed and board` not in {in-law, 'x > 3'}", ['"bed and board" not in {in-law, "x > 3"}']),
        (
            "bed and board is missing & 3 <= years < 9",
            ['"bed and board" is missing and 3 <= years <= 8'],
        ),
        ("9 > years and kids >= 1", ["years <= 8 and kids in {1, 2}"]),
        ("years = -1", ["years = -1"]),
        ("years in {2, 4}", ["years = 2", "years = 4"]),
        ("years != 5", ["years <= 4", "years >= 6", "years in {-1, (missing)}"]),
        ("years is not missing and Sex is Male", ["years is not missing and Sex = Male"]),
        ("debt-rate >= 0.1 and years is a number", ["debt-rate >= 0.1 and years is a number"]),
        ("debt-rate > 0.5", ["debt-rate >= 0.5000000000000001"]),
        ("28.00 < Age <= 37.00 and (kids = 2.0)", ['Age = "28.00 < Age <= 37.00" and kids = 2']),
        ("Age = Age <= 28.00", ['Age = "Age <= 28.00"']),
    ],
)
def test_exclusions(typed, printed):
    found = excluded(typed)
    assert list(map(exclusion_text, found)) == printed
    assert excluded(*printed) == found


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["Sex = Femal and years > 3"], "did you mean 'Female'"),
        (["Sex = Female and yaers > 3"], "did you mean 'years'"),
        (["Sex > 1"], "have no order"),
        (["Sex"], "is no condition"),
        (["years > many"], "not a finite number"),
        (["9 < years < 3"], "swap them"),
        (["Sex = Female or Sex = Male"], "has no category"),
        (["Sex in {Female, Male}"], "the domain is empty"),
        (["Sex = Male", "Sex = Female and debt-rate < 0.3", "debt-rate >= 0.3"], "domain is empty"),
    ],
)
def test_refused_exclusions(texts, message):
    with pytest.raises(xv.InputError, match=message):
        excluded(*texts)


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("debt-rate - debt-rate*2", "`debt-rate` - `debt-rate` * 2"),
        ("debt - rate", "debt - rate"),
        ("np.log(Monthly Pay) ^ 2", "log(`monthly pay`)**2"),
        ("'monthly pay' / `2020` / 2020", "`monthly pay` / `2020` / 2020"),
        ("-debt**2 + 2**-1", "(-1) * debt**2 + 0.5"),
        ("numpy.clip(size (m2), 1, 2e3)", "min(max(`size (m2)`, 1), 2000)"),
        ("max(debt, rate, 1)**0.5", "sqrt(max(max(debt, rate), 1))"),
    ],
)
def test_formulas(typed, printed):
    names = Names(["debt", "rate", "debt-rate", "monthly pay", "2020", "size (m2)"])
    formula = read_formula(typed, names)
    assert formula_text(formula) == printed
    assert read_formula(printed, names) == formula


def test_the_command_adds_to_a_model_file(tmp_path):
    before, after, data = (tmp_path / name for name in ("a.json", "b.json", "data.csv"))
    before.write_text(json.dumps(DOCUMENT))
    data.write_text(
        "Sex;bed and board;kids;Age;years;debt-rate\n"
        "Male;in-law;0;Age <= 28.00;3;0,5\nFemale;;2;Age <= 28.00;20;0,25\n"
        "Female;in-law;7;Age <= 28.00;20;0,25\n"
    )
    command = "import", before, "-o", after, "--exclude", "years < 5 and Sex = Male"
    assert "come from the data" in refusal(*command, "--link", "kids,Age")
    assert "give each once" in refusal(*command, "--derive", "years")
    result = cli(*command, "--link", "kids, 'bed and board'", "--data", data)
    assert "rules out 1 row of the data, first row 1" in result.stderr
    assert "leaves out 1 row of the data, first row 3, whose 'kids'" in result.stderr
    model = xv.load_model(after)
    assert list(map(exclusion_text, model.exclusions)) == ["years <= 4 and Sex = Male"]
    assert model.dependence.links[0].combinations == (("0", "in-law"), ("2", None))
