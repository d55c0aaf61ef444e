"""A points table with every kind of line, from its file to certified rows."""

import pytest
from support import cli, records

import xlcverify as xv

POINTS = """Credit card, version 3
Variable;Bin;Points
Base points;;100
income;(-inf, 20000);0
;[20000, 50000);15,5
;>= 50000;40
;Missing;5
;special -999|-998;-10
cards;0;3
CARDS ;1-2;12
cards;3+;1
home;own|mortgage;20
home;['rent' 'None'];5
home;Other;0
"""


def test_a_points_table(tmp_path):
    (tmp_path / "card.csv").write_text(POINTS)
    assert (
        cli(
            "import", tmp_path / "card.csv", "--cutoff", "132.5", "-o", tmp_path / "m.json"
        ).exit_code
        == 0
    )
    rows = (
        "income,cards,home\n20000,2,None\n19999.99,2,mortgage\n,0,boat\n-998,1,own\n50000,9,rent\n"
    )
    found = records("certify", tmp_path / "m.json", "-", stdin=rows)
    assert [r["prediction"] for r in found] == [
        "approved",
        "declined",
        "declined",
        "declined",
        "approved",
    ]
    assert found[0]["conditions"] == {
        "income": "20000 <= income < 50000",
        "cards": "1 <= cards <= 2",
        "home": "home = None",
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (">= 50000", ">= 60000", "feature 'income': line 6: .* overlap, leave a gap"),
        (";>= 50000", "income.;>= 50000", "feature 'income.': line 6: it has only one bin"),
        ("3+", "2+", "overlap"),
        ("special -999|-998", "Special", "no codes"),
        ("'rent'", "'own'", "duplicate category 'own'"),
        (";40", ";lots", "line 6: 'lots' is not a finite number"),
        (";Points", ";Pts", "missing column 'points'"),
    ],
)
def test_bad_points_tables(tmp_path, old, new, message):
    (tmp_path / "card.csv").write_text(POINTS.replace(old, new))
    with pytest.raises(xv.InputError, match=message):
        xv.from_scorecard(tmp_path / "card.csv", 100)
