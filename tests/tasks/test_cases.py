"""Known answers: the small cases, and the published results where the data is present."""

import csv
import json

import pytest
from support import CASES, as_sets, records

import xlcverify as xv


def agrees_with_claims(model, rows, claims):
    found = {record["row"]: record for record in records("certify", model, rows)}
    claims = [json.loads(line) for line in claims.read_text().splitlines()]
    for claim in claims:
        record = found[claim["row"]]
        assert (record["verdict"], record["prediction"]) == ("certified", claim["prediction"])
        assert as_sets(record[claim["kind"] + "s"]) == as_sets(claim["explanations"])
    return claims


@pytest.mark.parametrize(
    "folder", sorted(p for p in CASES.iterdir() if p.is_dir()), ids=lambda p: p.name
)
def test_small_case(folder):
    files = folder / "model.json", folder / "rows.csv"
    for claim in agrees_with_claims(*files, folder / "claims.jsonl"):
        chosen = ("--kind", claim["kind"], "--rows", claim["row"])
        (every,) = records("explain", *files, *chosen, "--all")
        assert (every["verdict"], every["complete"]) == ("certified", True)
        assert every["explanations"] == claim["explanations"]
        (one,) = records("explain", *files, *chosen)
        assert one["verdict"] == "certified"
        assert list(map(len, one["explanations"])) == sorted(map(len, claim["explanations"]))[:1]


def test_published_qt_explanations(data):
    files = (data / "defects" / f"qt.{name}" for name in ("model.json", "rows.csv", "claims.jsonl"))
    assert len({claim["row"] for claim in agrees_with_claims(*files)}) == 493


@pytest.mark.long
def test_published_counts_of_naive_bayes_models(data):
    compared = 0
    for table in sorted(data.glob("nbc/*/expected.csv")):
        for expected in csv.DictReader(table.read_text().splitlines()):
            files = table.with_name("model.xlc"), table.with_name("rows.csv")
            skip = ["--no-check"] * (int(expected["axps"]) > 5000)  # These take seconds each.
            (found,) = records("explain", *files, "--rows", expected["row"], "--summary", *skip)
            assert found["verdict"] == ("unchecked" if skip else "certified")
            ours = [str(found[key]) for key in ("prediction", "count", "smallest", "largest")]
            assert ours == [expected[key] for key in ("prediction", "axps", "smallest", "largest")]
            compared += 1
    assert compared == 339


def test_cnbc_xlc_and_instance_files_agree(data):
    for folder in sorted(p.parent for p in data.glob("nbc/*/model.xlc")):
        xlc, cnbc = (xv.load_model(folder / name) for name in ("model.xlc", "model.cnbc"))
        (from_instance,) = xv.explain(xlc, folder / "row1.inst")
        (from_table,) = records("explain", folder / "model.xlc", folder / "rows.csv", "--rows", 1)
        assert from_instance.to_dict()["explanations"] == from_table["explanations"]
        if len(cnbc.classes) == 2:
            assert cnbc.classes == xlc.classes
            for ours, theirs in zip(cnbc.features, xlc.features, strict=True):
                expected = pytest.approx(list(map(float, theirs.weights.values())), abs=1e-9)
                assert list(map(float, ours.weights.values())) == expected
