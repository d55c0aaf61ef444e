import math
from fractions import Fraction

import pytest
from support import records, refusal

import xlcverify as xv

FILES = {
    "m.xlc": "2\n-1\n1\n0.5\n1\n2 1e0 -2\n",
    "m.xmap": "2\n0 good risk\n1 bad\n2\n1\n0 years here\n1\n1 home\n2\n0 own\n1 None\n",
    "m.inst": "2\n4\n1\n0\n",
    "n.cnbc": "2\n0.25\n0.75\n1\n2\n1.0 0 \n0.5 0.5\n",
}
BOUNDS = ("--bounds", "years here=0:10")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_the_map_beside_the_model_names_everything_and_a_wrong_class_warns():
    (record,) = records("explain", "m.xlc", "m.inst", *BOUNDS)
    assert (record["prediction"], record["verdict"]) == ("bad", "certified")
    assert record["conditions"] == {"years here": "years here <= 4", "home": "home = None"}
    assert "gives the class good risk" in record["warnings"][0]


def test_a_tie_is_class_index_1_and_the_map_is_optional(folder):
    (folder / "m.xmap").rename("elsewhere.txt")
    model = xv.load_model("m.xlc", bounds={"v0": (0, 10)})
    assert [r.prediction for r in xv.explain(model, [[6, 1], [7, 1]])] == ["1", "0"]
    assert records("show", "m.xlc", "--xmap", "elsewhere.txt", *BOUNDS)[0]["classes"] == [
        "bad",
        "good risk",
    ]


def test_real_features_need_bounds():
    assert "'years here': an XLC file holds no bounds" in refusal("show", "m.xlc")


def test_log_zero_in_a_cnbc_file():
    (feature,) = xv.load_model("n.cnbc").features
    log_zero = math.fsum(map(math.log, [0.25, 0.75, 0.5, 0.5])) - 1
    half = Fraction(math.log(0.5))
    assert feature.weights == {"0": -half, "1": Fraction(log_zero) - half}


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("m.xlc", "2 1e0 -2\n", "", "m.xlc, line 5: the file ends before the weights"),
        ("m.xlc", "1e0", "nan", "m.xlc, line 6: 'nan' is not a finite"),
        ("m.xlc", "2 1e0", "3 1e0", "expected 3 numbers"),
        ("m.xlc", "2\n-1", "99999999999\n-1", "from 1 to 100,000"),
        ("m.xlc", "-2\n", "-2\n7\n", "line 7: unexpected '7'"),
        (
            "m.xmap",
            "2\n0 own",
            "3\n0 own",
            "m.xmap, line 9: the domain size of 'home' is 3 here but 2",
        ),
        ("m.xmap", "None", "own", "duplicate category 'own'"),
        ("m.inst", "4\n1", "4\n2", "m.inst, line 3: expected a value index for 'home'"),
        ("n.cnbc", "0.5 0.5", "0.5 -0.5", "n.cnbc, line 7: a probability"),
    ],
)
def test_damaged_files(folder, name, old, new, message):
    (folder / name).write_text(FILES[name].replace(old, new))
    assert message in refusal("explain", name if name == "n.cnbc" else "m.xlc", "m.inst", *BOUNDS)
