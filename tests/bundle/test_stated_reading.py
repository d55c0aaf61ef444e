"""What a bundle says of how its rows were read cannot make the auditor's rows other rows."""

import json
import shutil

import pytest
from support import ROOT, cli, document, real, switch

import xlcverify as xv
from xlcverify.bundle.old_reports import old_report_finding

MODEL = xv.load_model(document([switch("late", -5) | {"missing": "0"}, real("x", 1, 0, 2000)]))


@pytest.mark.parametrize(
    ("cells", "option", "value", "code"),
    [
        ("on,1", "missing_text", "on", 3),
        ("off,1.250", "decimal", ",", 3),
        ("n.a.,1", "missing_text", "n.a.", 0),
        ('off,"1,250"', "decimal", ",", 0),
    ],
)
def test_a_stated_option_settles_only_what_is_unclear(cells, option, value, code, tmp_path):
    model, rows, bundle = (tmp_path / name for name in ("model.json", "rows.csv", "bundle"))
    xv.save_model(MODEL, model)
    rows.write_text(f"late,x\n{cells}\n")
    flag = "--" + option.replace("_", "-")
    assert cli("certify", model, rows, flag, value, "-o", bundle).exit_code == 0
    assert xv.recheck(bundle, model=model, rows=rows).exit_code == code
    assert xv.recheck(bundle, model=model, rows=rows, **{option: value}).certified


def test_a_weight_that_an_old_page_would_not_show_is_refused(tmp_path):
    shutil.unpack_archive(ROOT / "tests" / "stored" / "bundle-v1.zip", tmp_path)
    stored = json.loads((tmp_path / "model.json").read_text())
    stored["features"][0]["missing"] = 0
    (tmp_path / "model.json").write_text(json.dumps(stored))
    assert old_report_finding(tmp_path) == (
        2,
        "report.html may not show the model, which has been rewritten.",
    )
