"""A PMML scorecard's rows are read as the file reads them, and its advice is of use."""

import pandas as pd
import pytest
from pmml_files import (
    apply,
    category,
    characteristic,
    interval,
    number,
    pmml,
    ref,
    schema,
    scorecard,
    tag,
    when,
)

import xlcverify as xv

HOMES = pd.DataFrame({"home": ["own", "rent"]})


def card(folder, field, name, test, *local, rows=None):
    """Ten points, which is enough, if the test holds."""
    points = characteristic("only", (test, 10), (tag("True"), 0))
    (folder / "m.pmml").write_text(pmml([field], scorecard(schema(name) + "".join(local), points)))
    return xv.from_file(folder / "m.pmml", rows, cutoff=5)


def test_another_spelling_is_an_error_where_the_file_rewrites_text(tmp_path):
    trimmed = tag(
        "LocalTransformations",
        tag(
            "DerivedField",
            apply("trimBlanks", ref("home")),
            name="u",
            optype="categorical",
            dataType="string",
        ),
    )
    model = card(
        tmp_path, category("home", []), "home", when("u", "equal", "own"), trimmed, rows=HOMES
    )
    assert xv.explain(model, {"home": "own"}).prediction == "approved"
    with pytest.raises(xv.InputError, match="may score that spelling differently"):
        xv.explain(model, {"home": "OWN"})


def test_a_field_that_lists_only_an_invalid_value_takes_the_datas(tmp_path):
    field = category("home", [], tag("Value", value="?", property="invalid"))
    model = card(tmp_path, field, "home", when("home", "equal", "own"), rows=HOMES)
    assert xv.explain(model, {"home": "rent"}).prediction == "declined"


def test_a_change_may_name_a_category_that_only_the_data_has(tmp_path):
    model = card(
        tmp_path, category("home", []), "home", when("home", "notEqual", "rent"), rows=HOMES
    )
    assert xv.reasons(model, {"home": "rent"}).action.changes == {"home": "own"}


def test_a_bin_that_is_open_on_one_side_gets_the_least_change(tmp_path):
    field = number("age", interval(left=0), dataType="integer")
    model = card(tmp_path, field, "age", when("age", "greaterOrEqual", 30))
    assert xv.reasons(model, {"age": 25}).action.changes == {"age": "30"}


def test_a_text_that_is_read_as_another_numeral_gets_a_warning(tmp_path):
    model = card(tmp_path, category("code", []), "code", when("code", "equal", "250.0"))
    assert xv.explain(model, {"code": "250.0"}).warnings == ()
    assert "was read as the category 250.0" in xv.explain(model, {"code": "250"}).warnings[0]
