"""The standalone checker on precisions that are too large to count."""

import copy
import random

import pytest
from documents import text_document
from forging import Bundle, run
from support import curve, document, real, switch

from xlcverify.checker import grid_sums
from xlcverify.checker.findings import FALSE, UNCONFIRMED


def many_categories(count=14):
    """Two features decide, so that there are few AXps. The others make the space large."""
    draw = random.Random(1)
    features = [switch("big", 10), switch("small", 3)]
    for place in range(count):
        weights = {"low": "0"} | {str(k): f"{draw.random():.15f}" for k in range(11)}
        features.append({"name": f"f{place}", "kind": "categorical", "weights": weights})
    features.append(curve("a", {"log(x)": "0.5"}, 1, 9))
    features.append(real("n", "0.000001", 0, 10**6, integer=True))
    names = ",".join(feature["name"] for feature in features)
    rows = [["on", "on", *["low"] * count, "1", "0"]]
    rows += [["off", "off", *draw.choices("0123456789", k=count), f"{k + 1}", k] for k in range(9)]
    text = "\n".join([names, *(",".join(map(str, row)) for row in rows)]) + "\n"
    return document(features, "-12.9", version=3), text


def edited(bundle, **keys):
    return bundle.verdict(results=[copy.deepcopy(bundle.results[0]) | keys])


def test_the_checker_confirms_a_paxp_and_calls_near_ones_false(tmp_path):
    bundle = Bundle(tmp_path, *many_categories(), "--rows", "1", "--delta", "0.9")
    (result,) = bundle.results
    assert (result["explanation"], result["precision_exact"]) == (["big"], None)
    assert bundle.verdict() == 0
    lower, upper = result["precision"]
    assert edited(bundle, precision=[lower - 0.002, lower]) == FALSE
    assert edited(bundle, precision=[lower - 0.002, lower], precision_exact="9/10") == FALSE
    assert edited(bundle, delta=0.25, delta_exact="1/4") == FALSE  # The empty set reaches that.
    assert upper < 1 and edited(bundle, delta=1.0, delta_exact="1/1") == FALSE


def test_more_effort_lets_the_checker_refine_further(tmp_path, monkeypatch, capsys):
    bundle = Bundle(tmp_path, *many_categories(), "--rows", "1", "--delta", "0.9")
    monkeypatch.setattr(grid_sums, "MOST_ENCLOSURE_WORK", 10**6)
    assert run(bundle.folder) == UNCONFIRMED
    assert "too large to recount or enclose; try --effort" in capsys.readouterr().out
    assert run(bundle.folder, "--effort", 10**6) == 0


@pytest.mark.long
def test_the_checker_confirms_reasons_over_a_table(tmp_path):
    model, rows = many_categories(30)
    table = tmp_path / "table.csv"
    table.write_text(rows)
    options = ("--rows", "2", "--top", "1", "--rank", "gap", "--distribution", table)
    bundle = Bundle(tmp_path, model, rows, *options, command="reasons")
    lower, upper = bundle.results[0]["precision"]
    assert 0 < lower < upper < 1
    assert bundle.verdict() == 0
    assert edited(bundle, precision=[upper, upper + 0.002]) == FALSE


@pytest.mark.long
def test_reasons_for_a_long_document_are_certified_and_accepted(tmp_path):
    draw = random.Random(2)
    weights = {f"w{place}": f"{draw.gauss(0.1, 1):.12f}" for place in range(400)}
    words = [word for word in weights for _ in range(draw.choice([1, 1, 2, 5]))]
    bias = -sum(float(weights[word]) for word in words) / 2
    rows = f"text\n{' '.join(words)}\n"
    model = text_document(weights, f"{bias:.6f}")
    bundle = Bundle(tmp_path, model, rows, "--rank", "gap", command="reasons")
    lower, upper = bundle.results[0]["precision"]
    assert 0.5 < lower < upper < 0.99
    assert bundle.verdict() == 0
