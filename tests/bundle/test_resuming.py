"""Resuming from Python: what must be the same, and the results of the rows that are kept."""

import shutil
from dataclasses import dataclass, fields
from pathlib import Path

import pytest
from support import ROOT, case, crowded

import xlcverify as xv
from xlcverify.bundle.identity import run_identity
from xlcverify.bundle.writer import Bundle
from xlcverify.tasks.certify import Certify
from xlcverify.tasks.job import Job
from xlcverify.tasks.settings import FREE_ON_RESUME, Settings

MIXED = case("mixed")
MODEL = xv.load_model(MIXED[0])
CLASSES = xv.load_model(ROOT / "tests" / "stored" / "model-v1-classes.json")
TREES = xv.load_model(ROOT / "tests" / "stored" / "model-v2.json")
LARGE, LARGE_ROW = crowded(26)


def cut_short(function, *arguments, **options):
    """Every row is stored, and the run dies before the manifest."""

    def die(*_):
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Bundle, "finish", die)
        function(*arguments, **options)


def some_row(model):
    return [next(iter(f.weights)) if f.kind == "categorical" else 1 for f in model.features]


@pytest.mark.parametrize(
    ("function", "model", "rows", "options"),
    [
        (xv.certify, MODEL, MIXED[1], {"delta": 0.8, "distribution": MIXED[1]}),
        (xv.certify, MODEL, [[1, 7, "None"], ["?", 0, "None"]], {}),
        (xv.certify, CLASSES, [some_row(CLASSES)], {}),
        pytest.param(
            xv.certify,
            MODEL,
            MIXED[1],
            {"no_flip": ["arrears"]},
            marks=pytest.mark.filterwarnings("ignore:a policy is"),
        ),
        (xv.certify, TREES, [some_row(TREES)], {}),
        (xv.certify, LARGE, [LARGE_ROW], {"timeout": 9}),
        (xv.reasons, MODEL, MIXED[1], {"reference": MIXED[1], "id_column": "income"}),
        (xv.reasons, MODEL, MIXED[1], {"wording": {"debt": "Debt"}, "immutable": ["income"]}),
    ],
)
def test_kept_rows_come_back_as_the_results_that_they_were(
    tmp_path, monkeypatch, function, model, rows, options
):
    expected = function(model, rows, output=tmp_path / "a", export=tmp_path / "a.csv", **options)
    assert set(expected.verdicts) != {"error"}
    cut_short(function, model, rows, output=tmp_path / "b", **options)
    monkeypatch.delattr(Certify, "_evidence")  # No row is worked out again.
    resumed = function(
        model, rows, output=tmp_path / "b", export=tmp_path / "b.csv", resume=True, **options
    )
    assert resumed.to_dicts() == expected.to_dicts()
    assert [(type(r), str(r)) for r in resumed] == [(type(r), str(r)) for r in expected]
    for name in ("{}/manifest.json", "{}.csv"):
        assert len({(tmp_path / name.format(run)).read_bytes() for run in "ab"}) == 1


def test_a_timeout_that_the_manifest_rounds_is_compared_whole(tmp_path):
    cut_short(xv.certify, MODEL, MIXED[1], output=tmp_path, timeout=60)
    with pytest.raises(xv.InputError, match=r"the options changed \(timeout\)"):
        xv.certify(MODEL, MIXED[1], output=tmp_path, resume=True, timeout=60.000001)
    assert xv.certify(MODEL, MIXED[1], output=tmp_path, resume=True, recheck=False).certified


def test_the_name_of_the_reference_is_in_the_records_and_so_is_compared(tmp_path):
    renamed = shutil.copy(MIXED[1], tmp_path / "renamed.csv")
    cut_short(xv.reasons, MODEL, MIXED[1], output=tmp_path / "b", reference=MIXED[1])
    with pytest.raises(xv.InputError, match=r"the options changed \(reference\)"):
        xv.reasons(MODEL, MIXED[1], output=tmp_path / "b", resume=True, reference=renamed)


def test_a_new_setting_is_compared_without_being_listed():
    @dataclass(frozen=True)
    class Later(Settings):
        novelty: int = 0

    def identity(**given):
        return run_identity(Job(MODEL, Certify(), Later(**given)), "", None)

    assert identity() != identity(novelty=1)
    assert identity() == identity(jobs=2, junit=Path("junit.xml"))
    assert {field.name for field in fields(Settings)} > FREE_ON_RESUME
