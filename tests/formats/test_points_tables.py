"""Points tables as people type them and as libraries export them. All the cards are invented."""

import csv
import datetime
import json
import math
import warnings
from fractions import Fraction

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import xlcverify as xv
from xlcverify.api.scorecards import scorecard_with
from xlcverify.formats.models.points.sources import MAX_BIN_CHARACTERS, MAX_LINES
from xlcverify.formats.models.writer import model_document
from xlcverify.formats.tables.row_files import TableOptions

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def table(*bins):
    """One feature, age, whose bins have the points 1, 2, 3 and so on."""
    points = range(1, len(bins) + 1)
    return pd.DataFrame({"feature": "age", "bin": pd.Series(bins, dtype=object), "points": points})


def rows(*values):
    return [{"age": value} for value in values]


def points(model, *values, feature=0):
    own = model.features[feature]
    return [own.term(own.read(value)) for value in values]


def noted(note, *arguments):
    with pytest.warns(UserWarning, match=note):
        return xv.from_scorecard(*arguments)


def with_notes(*arguments):
    with warnings.catch_warnings(record=True, action="always") as caught:
        model = xv.from_scorecard(*arguments)
    return model, "\n".join(str(warning.message) for warning in caught)


def decisions(model, data):
    results = xv.explain(model, data)
    assert results.certified
    return [result.prediction for result in results]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="card.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "bins",
    [
        ("under 25", "25 to under 40", "40 and over"),
        ("Less than 25", "at least 25 but less than 40", "40 or more"),
        ("age < 25", "25 <= age < 40", "Age >= 40"),
        ("25 > x", "40 > x >= 25", "40 <= x"),
        ("... < 25", "25 <= ... < 40", "... >= 40"),
        ("<25", ">= 25 and < 40", "=> 40"),
        ("\uff1c25", "25 \u2264 age < 40", "\u2265\u00a040"),
        ("low -< 25", "25 -< 40", "40 - high"),
        ("(\u2212\u221e, 25)", "[25, 40)", "[40, +\u221e)"),
        ("]-inf; 25[", "[25; 40[", "[40; inf["),
        ("[-Inf,2.5e+01)", "[2.5e+01,40)", "[40, Inf)"),
        ("< $25", "$25 - <$40", "$40+"),
        ("< 25 \u20ac", "[25,0 \u20ac; 40,0 \u20ac)", ">= 40,00 \u20ac"),
        ("under 25 years", "from 25 to under 40 years", "40+ years"),
    ],
)
def test_spellings_of_intervals_closed_on_the_left(bins):
    model = xv.from_scorecard(table(*bins), 0)
    assert points(model, -3, 24.99, 25, 39.99, 40, 900) == [1, 1, 2, 2, 3, 3]


@pytest.mark.parametrize(
    "bins",
    [
        ("up to 25", "over 25 up to 40", "more than 40"),
        ("25 or less", "25 < age <= 40", "above 40"),
        ("low - 25", ">25 - 40", "> 40"),
        tuple(pd.IntervalIndex.from_breaks([-math.inf, 25, 40, math.inf])),
    ],
)
def test_spellings_of_intervals_closed_on_the_right(bins):
    model = xv.from_scorecard(table(*bins), 0)
    assert points(model, 25, 25.01, 40, 40.01) == [1, 2, 2, 3]


@pytest.mark.parametrize(
    "middle", ["25\u201339", "25 \u2014 39", "25..39", "25...39", "between 25 and 39", "[25, 39]"]
)
def test_ranges_of_whole_numbers_take_no_fractions(middle):
    model = xv.from_scorecard(table("24 and under", middle, "40 plus"), 0)
    assert points(model, 24, 25, 39, 40) == [1, 2, 2, 3]
    with pytest.raises(xv.InputError, match="not a whole number"):
        points(model, 39.5)


def test_negative_ranges_and_numbers_beside_the_intervals():
    model = xv.from_scorecard(table("<= -6", "-5--1", "0", "1", "2 - 3", "4", "98; 99"), 0)
    assert points(model, -6, -5, -1, 0, 1, 3, 4, 5, 98, 99) == [1, 2, 2, 3, 4, 5, 6, 6, 7, 7]


def test_edges_may_fall_on_either_side():
    model = xv.from_scorecard(table("< 0.5", "0.5", "(0.5, 1.5]", "> 1.5"), 0)
    assert points(model, 0.49, 0.5, 0.51, 1.5, 1.51) == [1, 2, 3, 3, 4]
    model = xv.from_scorecard(table("< 25", "25 - 40", "> 40"), 0, rows(40.5))
    assert points(model, 24.5, 25, 40, 40.5) == [1, 2, 2, 3]


@pytest.mark.parametrize(
    "bins",
    [
        ("< 20 000", "20\u202f000 - 49'999", "50 000+"),
        ("< $20,000", "$20,000 - $49,999", "$50,000+"),
        ("< 20,000.00", "[20,000, 50,000)", ">= 50,000"),
        ("< 20.000,00", "[20.000,00; 50.000,00)", ">= 50.000,00"),
    ],
)
def test_thousands_that_can_mean_one_thing(bins):
    model = xv.from_scorecard(table(*bins), 0)
    assert points(model, 19999, 20000, 49999, 50000) == [1, 2, 2, 3]


def test_thousands_are_read_when_only_they_fit(saved):
    text = (
        'feature,bin,points\nincome,"< 20,000",0\nincome,"20,000 - 49,999",20\n'
        'income,"50,000+",60\nincome,other,0\n'
    )
    model, notes = with_notes(saved(text), 50)
    assert "line 2: '20,000' could be 20000 or 20.000" in notes
    assert "line 5: the intervals leave no number for 'other'" in notes
    assert decisions(model, [{"income": 90000}, {"income": 49999}]) == ["approved", "declined"]


def test_a_doubtful_comma_is_settled_by_the_option_or_the_rows():
    card = table("< 1,250", ">= 1,250")
    with pytest.raises(xv.InputError, match=r"row 1: '1,250' could be 1250 or 1\.250.*--decimal"):
        xv.from_scorecard(card, 0)
    for mark, edge, values in ((".", 1250, (2, 900, 3000)), (",", 1.25, (0.5, 2))):
        stated = scorecard_with(card, 0, None, ("no", "yes"), True, TableOptions(decimal=mark))
        assert stated.features[0].edges == (edge,)
        assert noted("only the edges", card, 0, rows(*values)).features[0].edges == (edge,)


def test_decimal_commas_in_the_points_leave_printed_edges_alone(saved):
    text = "feature;bin;points\nage;[-inf,1.125);1,5\nage;[1.125,inf);2,5\n"
    assert xv.from_scorecard(saved(text), 0).features[0].edges == (1.125,)


def test_percentages_need_the_rows():
    card = table("< 30%", "30 % to under 50 %", "50%+")
    with pytest.raises(xv.InputError, match=r"30% as 30 or as 0\.3"):
        xv.from_scorecard(card, 0)
    assert noted("30%", card, 0, rows(0, 12, 25)).features[0].edges == (30, 50)
    assert points(noted("30%", card, 0, rows(0.1, 0.9)), 0.29, 0.3, 0.5) == [1, 2, 3]
    with pytest.raises(xv.InputError, match=r"30% as 30 or as 0\.3"):
        xv.from_scorecard(table("0-29%", "30%+"), 0, rows(0.1, 0.9))


@pytest.mark.parametrize(
    ("bins", "message"),
    [
        (("< 25", "25 tu 40", "> 40"), "row 2: cannot read the bin '25 tu 40'"),
        (("< 25", "25 - 40", "older"), "row 3: cannot read the bin 'older'"),
        (("[0, 25)", ">= 25", "lots"), "row 3: cannot read the bin 'lots'"),
        (("< 25", ">= 25", "missng"), "row 3: cannot read the bin 'missng'"),
        (("< 25", ">= 25", "unknown"), "row 3: cannot read the bin 'unknown'"),
        (("< 25", ">= 25", "student", "other"), "row 3: cannot read the bin 'student'"),
        (("< 20k", "20k+", "other"), "row 1: cannot read the bin '< 20k'"),
        (("debt < 5", "debt >= 5", "other"), "row 1: cannot read the bin 'debt < 5'"),
        (("[0, 5", "[5, 9", "other"), r"row 1: cannot read the bin '\[0, 5'"),
        (("[1,000,2,000)", "< 1000"), "row 1: cannot read the bin"),
        (("< 6 months", "6 years or more"), "mix the units 'month', 'year'"),
        (("0 - 5", "5 - 10"), "row 2: '0 - 5' and '5 - 10' overlap"),
        (("0 - 0.29", "0.3 - 1"), "leave a gap"),
        (("< 1", "5 - 1", "> 5"), "row 2: '5 - 1' holds no number"),
        (("< 0.07", "[0.07, 0.07)", ">= 0.07"), "more digits if they were rounded"),
        (("0-4", "5-9", "other"), "row 3: its bins are intervals, and 'other' is for categories"),
        (("< 5", ">= 5", "NA", "missing"), "both mean a missing value"),
        (("0", "2-Jan", "3+"), "row 2: '2-Jan' is a date"),
        (("01/02/2025", "03/05/2025", "other"), "row 1: '01/02/2025' is a date"),
        (("['a' 'b' ... 'z']", "['c']"), "row 1: the list .* was cut short"),
        (("['a' 'b'", "['c']"), "row 1: cannot read the list"),
        (("1,000", "2,000", "other"), "row 1: '1,000' could be"),
        (("own", "other", "else"), "row 3: duplicate bin 'else'"),
    ],
)
def test_a_bin_that_is_not_understood_fails_by_name(bins, message):
    with pytest.raises(xv.InputError, match=f"feature 'age': .*{message}"):
        xv.from_scorecard(table(*bins), 0)


def test_a_range_that_excel_stored_as_a_date(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["feature", "bin", "points"])
    for cell in (0, datetime.date(2025, 1, 2), "other"):
        book.active.append(["cards", cell, 1])
    book.save(tmp_path / "card.xlsx")
    with pytest.raises(xv.InputError, match=r"line 3: .* is a date.*'1 to 2'"):
        xv.from_scorecard(tmp_path / "card.xlsx", 0)


def test_intervals_in_unknown_words_do_not_silently_feed_the_catch_all():
    card = table("unter 25", "ab 25", "other")
    noted("'unter 25' was read as a category", card, 0)
    with pytest.raises(xv.InputError, match="cannot read the bin 'unter 25'"):
        xv.from_scorecard(card, 0, rows(20, 30))


@pytest.mark.parametrize(
    "bins",
    [
        ("<0", "0<=X<200", ">=200", "no account"),
        ("... < 0 DM", "0 <= ... < 200 DM", "... >= 200 DM / salary paid in", "no account"),
        ("<25", "25-40", "41+", "student"),
        ("2 or more kinds", "red", "blue", "other"),
    ],
)
def test_intervals_among_words_stay_labels_with_a_note(bins):
    card = table(*bins)
    assert points(noted("was read as a category", card, 0), *bins) == [1, 2, 3, 4]
    assert points(xv.from_scorecard(card, 0, rows(*bins)), *bins) == [1, 2, 3, 4]
    with pytest.raises(xv.InputError, match="cannot read the bin"):
        xv.from_scorecard(card, 0, rows(5, 300))


def test_the_table_or_the_rows_can_say_that_intervals_are_labels(saved):
    bins = ("age <= 28.00", "age > 28.00")
    assert points(xv.from_scorecard(table(f"['{bins[0]}']", bins[1]), 0), *bins) == [1, 2]
    for data in (rows(bins[1]), iter(rows(*bins)), pl.DataFrame(rows(*bins)), np.array([bins]).T):
        assert points(xv.from_scorecard(table(*bins), 0, data), *bins) == [1, 2]
    path = saved(f"id,Age\n1,{bins[0]}\n")
    assert points(xv.from_scorecard(table(*bins), 0, path), *bins) == [1, 2]


def test_ordinary_labels_with_digits_and_commas_need_no_note():
    labels = (
        "A1",
        "B2-3",
        "4x4",
        "covid-19",
        "yes, at home",
        "2-door",
        "[none]",
        "special",
        "total",
    )
    model = xv.from_scorecard(table(*labels), 0)
    assert points(model, *labels) == list(range(1, len(labels) + 1))


def test_missing_words_beside_intervals_numbers_and_labels():
    for word in ("NA", "nan", "n/a", "NULL", "(blank)"):
        assert points(xv.from_scorecard(table("< 5", ">= 5", word), 0), None, "NA") == [3, 3]
    assert points(xv.from_scorecard(table("< 5 or missing", ">= 5"), 0), None, 4) == [1, 1]
    numbers = xv.from_scorecard(table("0", "1,5", "NA", "other"), 0)
    assert points(numbers, 0.0, 1.5, None, "NA", 7) == [1, 2, 3, 3, 4]
    labels = xv.from_scorecard(table("EU", "NA", "None", "missing"), 0)
    assert points(labels, "NA", "None", None) == [2, 3, 4]
    assert points(xv.from_scorecard(table("own", "rent|missing"), 0), None, "missing") == [2, 2]
    assert points(xv.from_scorecard(table(True, "other"), 0), True, 1, False) == [1, 1, 2]


def test_commas_and_codes_beside_a_catch_all():
    card = table("own, mortgage", "rent", "special -9", "else")
    noted("'own, mortgage' was read as one category", card, 0)
    model = xv.from_scorecard(card, 0, rows("own", "mortgage"))
    assert points(model, "own", "mortgage", -9, "special -9", "boat") == [1, 1, 3, 3, 4]


def test_headings_totals_and_base_lines(saved):
    text = (
        "Characteristic,Attribute,Score\n(Intercept),NA,100\nage,,\n,< 25,1\n,>= 25,2\n,Total,3\n"
        "Characteristic,Attribute,Score\nhome,own,4\nhome,rent,5\n,Totals,\n,Base score,20\nTotal,,132\n"
    )
    model = xv.from_scorecard(saved(text), 0)
    assert model.score.bias == 120
    assert points(model, 24, 25) == [1, 2]
    assert model.features[1].weights == {"own": 4, "rent": 5}
    noted("'Total' was read as a category", table("own", "rent", "Total"), 0)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("base,,1\nBase,,1\n", "line 3: the base points are given twice"),
        ("base,,1\n,,1\n", "line 3: the bin belongs to no feature"),
        ("age,,\n", "'age' has no bins"),
        ("age,< 5,\n", "line 2: the points are empty"),
        ("cut-off,,600\n", "line 2: the bin is empty"),
        ("", "no features"),
    ],
)
def test_lines_that_fit_nowhere(saved, lines, message):
    with pytest.raises(xv.InputError, match=message):
        xv.from_scorecard(saved("feature,bin,points\n" + lines), 0)


SCORECARDPY = {
    "basepoints": [(math.nan, 400.0)],
    "pay": [("-999", 7.0), ("[-inf,30.0)%,%missing", -5.0), ("[30.0,inf)", 5.0)],
    "purpose": [("car, new%,%travel", -4.0), ("house%,%missing", 6.0), ("other", 3.0)],
}


def test_scorecardpy_in_each_form(tmp_path):
    frames = {
        name: pd.DataFrame(bins, columns=["bin", "points"]).assign(variable=name)
        for name, bins in SCORECARDPY.items()
    }
    model = xv.from_scorecard(frames, 400)
    assert points(model, -999, 10, None, 30) == [7, -5, -5, 5]
    assert points(model, "car, new", "travel", None, "other", feature=1) == [-4, -4, 6, 3]
    assert model.features[1].other is None
    data = {"pay": [10, None, 30], "purpose": ["house", "travel", "travel"]}
    assert decisions(model, data) == ["approved", "declined", "approved"]

    whole = pd.concat(frames)
    whole.to_csv(tmp_path / "index.csv")
    whole.to_csv(tmp_path / "plain.csv", index=False)
    whole.to_csv(tmp_path / "german.csv", sep=";", decimal=",")
    whole.to_excel(tmp_path / "card.xlsx")
    in_r = whole.replace("inf", "Inf", regex=True).assign(woe=0.1)
    in_r.to_csv(tmp_path / "r.csv", na_rep="NA", quoting=csv.QUOTE_NONNUMERIC)
    indexed = whole.set_index(["variable", "bin"])
    for form in (whole, indexed, pl.read_csv(tmp_path / "plain.csv"), *tmp_path.iterdir()):
        assert model_document(xv.from_scorecard(form, 400)) == model_document(model)


TOAD = {
    "pay": {"[-inf ~ 29.0)": -5.001, "[29.0 ~ inf)": 5, "nan": -1},
    "home": {"own,other": 2, "rent, shared,nan": -2},
    "flat": {"[-inf ~ inf)": 0},
}


def test_toad_in_each_form(tmp_path, saved):
    data = {"pay": [10, None, 29], "home": ["own", "other", "rent, shared"], "flat": [0, 0, 0]}
    model = noted("'home': its bins were split at commas", TOAD, 0)
    assert decisions(model, data) == ["declined", "approved", "approved"]
    assert points(model, None, feature=1) == [-2]
    assert model.features[1].other is None

    lines = [(name, *entry) for name, bins in TOAD.items() for entry in bins.items()]
    frame = pd.DataFrame(lines, columns=["name", "value", "score"])
    frame.to_csv(tmp_path / "card.csv")
    frame.to_excel(tmp_path / "card.xlsx")
    saved(json.dumps(TOAD), "card.json")
    for form in (frame, *tmp_path.iterdir()):
        again, _ = with_notes(form, 0, data)
        assert model_document(again) == model_document(model)


def test_what_toad_loses():
    noted(r"within 0\.005 of the cut-off", {"age": {"[-inf ~ 9)": 1.25, "[9 ~ inf)": 2}}, 0)
    words, _ = with_notes({"age": {"own,rent": 1, "other": 2}}, 0)
    assert words.features[0].other is None
    card = {"age": {"1,000,a, b": 1, "else": 2}}
    with pytest.raises(xv.InputError, match="cannot tell which commas"):
        xv.from_scorecard(card, 0)
    model = xv.from_scorecard(card, 0, rows("1,000", "a, b"))
    assert points(model, "1,000", "a, b", "a") == [1, 1, 2]


@pytest.mark.parametrize(
    "array",
    [
        lambda values: np.array(values, object),
        lambda values: pd.array(values, "string[pyarrow]"),
        lambda values: pd.array(values, "str"),
        lambda values: list(np.array(values)),
        pd.Categorical,
        pd.Index,
    ],
)
@pytest.mark.parametrize("shown", [str, lambda cell: cell])
def test_arrays_of_categories_as_cells_and_as_printed(array, shown):
    first = [
        "it's",
        "a, b",
        "... < 5",
        "x|y",
        "missing",
        "a name that is long enough to wrap the line",
    ]
    model = xv.from_scorecard(table(shown(array(first)), shown(array(["other"])), "Missing"), 0)
    assert model.features[0].weights == dict.fromkeys(first, 1) | {"other": 2}
    assert (model.features[0].other, model.features[0].missing) == (None, 3)


def test_arrays_of_numbers_and_flags():
    for bins in (("[1 3]", "[2]"), ("[1, 3]", "[2]"), ("[1. 3.]", "[2.]"), ([1, 3], [2])):
        assert points(xv.from_scorecard(table(*bins), 0), 1, 2, 3) == [1, 2, 1]
    assert points(xv.from_scorecard(table("[ True]", "[False]"), 0), True, 0) == [1, 2]
    long = pd.array([f"c{number}" for number in range(200)], "str")
    for array in (long, pd.Categorical(["a long name " * 9])):
        with pytest.raises(xv.InputError, match="was cut short"):
            xv.from_scorecard(table(str(array), "['a']"), 0)
    assert points(xv.from_scorecard(table(long, ["a"]), 0), "c100") == [1]


OPTBINNING = """Variable,Bin,Points
age,"(-inf, 31.50)",-4.5
age,"[31.50, inf)",6.25
age,Special,1.5
age,Missing,1.5
"""


def test_what_optbinning_loses_is_said(saved):
    model, notes = with_notes(saved(OPTBINNING), 0)
    assert decisions(model, rows(20, 50, None)) == ["declined", "approved", "approved"]
    assert "rounds the edges" in notes
    assert "Special line of 'age' names no codes" in notes
    assert "intercept_" not in notes
    _, notes = with_notes(saved(OPTBINNING.replace("-4.5", "0")), 0)
    assert "leaves out intercept_" in notes


def test_a_special_line_that_held_rows_is_refused(saved):
    detailed = pd.read_csv(saved(OPTBINNING)).assign(Count=[40, 50, 10, 0])
    for card in (detailed, saved(OPTBINNING.replace("Special,1.5", "Special,9"))):
        with pytest.raises(xv.InputError, match="Special has points but no codes"):
            xv.from_scorecard(card, 0)
    with pytest.raises(xv.InputError, match="line 4: the bin 'never' names no codes"):
        xv.from_scorecard(saved(OPTBINNING.replace("Special", "never")), 0)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (rows(1, None), "row 2, column 'age': the value is missing"),
        (rows("old"), "row 1, column 'age': 'old' is not a finite number"),
        (pd.DataFrame({"years": [1]}), "missing column 'age'"),
    ],
)
def test_the_rows_given_with_a_table_are_checked(data, message):
    with pytest.raises(xv.InputError, match=f"the table cannot score the data: .*{message}"):
        xv.from_scorecard(table("< 5", ">= 5"), 0, data)


def test_a_dict_typed_by_hand():
    model = xv.from_scorecard({"base": 0.1, "age": {"< 25": 1, "25+": 2}}, 0)
    assert points(model, 24, 25) == [1, 2]
    assert model.score.bias == Fraction(1, 10)


def test_the_limits(saved):
    with pytest.raises(xv.InputError, match="over the limit of 100,000 lines"):
        xv.from_scorecard(saved("feature,bin,points\n" + "a,b,1\n" * (MAX_LINES + 1)), 0)
    with pytest.raises(xv.InputError, match="row 1: the bin has over the limit"):
        xv.from_scorecard(table("a" * (MAX_BIN_CHARACTERS + 1), "b"), 0)


PIECES = [*"[]()<>=,;|-+~'%$. 015x", "inf", "%,%", "missing", "special", "other", "000", " to "]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=7).map("".join), max_size=4))
def test_any_bins_give_a_model_or_a_refusal_and_comparisons_are_never_silent_labels(bins):
    try:
        model, notes = with_notes(table(*bins, "< 5"), 0)
    except xv.InputError:
        return
    is_listed = any(text.strip().startswith("[") for text in bins)
    assert model.features[0].kind == "binned" or is_listed or "was read as a category" in notes
