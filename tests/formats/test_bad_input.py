"""Bad input gets one line that names the place, and exit 2."""

import json

import pytest
from support import CASES, case, cli, document, real, records, refusal, switch

MODEL, ROWS = case("mixed")
GOOD = (CASES / "mixed" / "model.json").read_text()


def model(*features, **keys):
    return json.dumps(document(list(features), **keys))


def binned(edges, weights, **keys):
    return model({"name": "x", "kind": "binned", "edges": edges, "weights": weights, **keys})


BAD_MODELS = {
    "the file is empty": "",
    "cut short": GOOD[:200],
    "line 1, column 2: not valid JSON": "{'format': 1}",
    "not a model file": "[1]",
    "binary data": "\x80\x04\x95\x00\x00\x00",
    "nested deeper than the limit of 64": "[" * 100_000,
    "reads versions 1 to 3": GOOD.replace('"version": 1', '"version": 4'),
    "unknown key 'baias' (did you mean 'bias'?)": GOOD.replace("bias", "baias"),
    "duplicate key 'None'": GOOD.replace("Some", "None"),
    "duplicate feature name 'a'": model(switch("a", 1), switch("a", 2)),
    "duplicate class 'a'": model(switch("a", 1), classes="aa"),
    "feature 2 ('debt'): 'weight': 'NaN' is not a finite": GOOD.replace('"-3"', "NaN"),
    "'inf' is not a finite": GOOD.replace('"-3"', '"inf"'),
    "expected a number, found 'True'": GOOD.replace('"-3"', "true"),
    "exponent of '1e999999999' is beyond": GOOD.replace('"-3"', "1e999999999"),
    "over 100,000 characters": GOOD.replace('"-3"', "1" * 100_001),
    "divides by zero": GOOD.replace('"-3"', '"1/0"'),
    "lower (2) is above upper (1)": model(real("x", 1, 2, 1)),
    "special code 1 is exactly on a bound": model(real("x", 1, 0, 1, special={"1": "0"})),
    "0.1 is not a float64 value": model(real("x", 1, "0.1", 1), inputs="float64"),
    "too large for float32": model(real("x", 1, 0, "1e300"), inputs="float32"),
    "edges do not ascend": binned([2, 1], [0, 0, 0]),
    "need 2 weights": binned([1], [0]),
    "holds no value": binned([1.2, 1.8], [0, 1, 2], integer=True),
    "empty category or missing": model(
        {"name": "c", "kind": "categorical", "weights": {"": 1}, "missing": 0}
    ),
    "no features": model(),
    "half of a Unicode pair": model(switch("\ud800", 1)),
    "over the limit of 100,000": model(*[{}] * 100_001),
}


@pytest.mark.parametrize("message", BAD_MODELS)
def test_bad_model(tmp_path, message):
    path = tmp_path / "bad.json"
    path.write_text(BAD_MODELS[message], encoding="utf-8")
    line = refusal("certify", path, ROWS)
    assert message in line
    assert "bad.json" in line


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the table is empty"),
        ("income,debt,arrears\n", "no rows"),
        ("incme,debt,arrears\n1,0,None\n", "missing column 'income' (did you mean 'incme'?)"),
        ("income,debt,debt,arrears\n1,0,0,None\n", "columns 2 and 3 are both 'debt'"),
        (
            'income,debt,arrears,note\n1,0,None,"a\n2,0,None,b\n',
            "line 2: a quotation mark is never closed",
        ),
        (
            "income,debt,arrears\n" + "1" * (17 << 20),
            "line 2: the line is over the limit of 16 MiB",
        ),
    ],
    ids=range(6),
)
def test_bad_table(tmp_path, text, message):
    (tmp_path / "rows.csv").write_text(text)
    assert message in refusal("certify", MODEL, tmp_path / "rows.csv")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1,0,Sone", "column 'arrears': unknown category 'Sone' (did you mean 'Some'?)"),
        ("1e999999999,0,None", "column 'income': the exponent"),
        ("inf,0,None", "not a finite number"),
        (",0,None", "the value is missing"),
        ("1,0", "2 cells and the header has 3"),
        ("1,0,5,None", "4 cells and the header has 3"),
    ],
)
def test_a_bad_row_does_not_stop_the_others(line, message):
    table = f"income,debt,arrears\n1,0,None\n{line}\n2,0,Some\n"
    first, bad, last = records("certify", MODEL, "-", stdin=table, code=2)
    assert first["verdict"] == last["verdict"] == "certified"
    assert set(bad) == {"row", "error"}
    assert bad["error"].startswith("standard input, row 2 (line 3)")
    assert message in bad["error"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--jobs many", "not a valid int"),
        ("--rows 0", "rows count from 1"),
        ("--rows 3-2", "cannot read '3-2'"),
        ("--rows 9", "the table has 3 rows"),
        ("--timeout nan", "seconds above 0"),
        ("--jobs 99999999999", "at most 1,024"),
        ("--jobs 0", "above 0"),
        ("--limit 0", "above 0"),
        ("--limit 2 --all", "keep one"),
        ("--id key", "missing column 'key'"),
        ("--bounds incom=0:1", "did you mean 'income'"),
        ("--bounds income=2:1", "lower is above upper"),
        ("--bounds arrears=0:1", "a categorical feature has none"),
        ("--encoding klingon", "unknown encoding"),
    ],
)
def test_bad_option(options, message):
    assert message in refusal("explain", MODEL, ROWS, *options.split())


def test_absent_files_and_folders(tmp_path):
    assert "nowhere.json: cannot read it" in refusal("show", tmp_path / "nowhere.json")
    assert "cannot read it" in refusal("certify", MODEL, tmp_path)


def test_an_internal_fault_is_not_mistaken_for_a_refutation(monkeypatch):
    monkeypatch.setattr("xlcverify.engine.search.reduce", lambda row: 1 / 0)
    assert cli("certify", MODEL, ROWS).exit_code == 70
