"""The command that the page gives covers what the page shows."""

import json
import shutil
import subprocess
import sys

import pytest
from report_kinds import KINDS
from support import ROOT

import xlcverify as xv
from xlcverify.bundle import old_reports
from xlcverify.bundle.folder import records, sha256
from xlcverify.bundle.report import layout_sha256
from xlcverify.checker.page import PAGE_LAYOUTS, REPORT_VERSION

SHOWN = "report.html is what the results give."


@pytest.fixture
def copy_of(bundle, tmp_path):
    return lambda kind: shutil.copytree(bundle(kind), tmp_path / kind)


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_bytes(text.replace(old, new, 1).encode())


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_bytes())


def checked(folder, manifest=None):
    """With fresh hashes, by the page's own instruction."""
    manifest = manifest or manifest_of(folder)
    manifest["files"] = {name: sha256(folder / name) for name in manifest["files"]}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    done = subprocess.run(
        [sys.executable, "-I", "check.py", "."], cwd=folder, capture_output=True, text=True
    )
    return done.returncode, done.stdout


def test_the_checker_knows_this_layout():
    assert PAGE_LAYOUTS.get(layout_sha256()) == REPORT_VERSION, (
        f"add {layout_sha256()} to checker/page.py"
    )


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "many"])
def test_the_page_is_confirmed_whatever_the_verdicts_are(bundle, kind):
    assert SHOWN in xv.recheck(bundle(kind)).text


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("likely", '"prediction",', '"prediction","approved","x",'),
        ("likely", '"card.json"', '"other.json"'),
        ("likely", '"-5.2"', '"5.2"'),
        ("counted", '"forbid",["idle","f1"]', '"forbid",["idle"]'),
        ("counted", '"forbidden"', '"allowed"'),
        ("properties", '"refuted"', '"certified"'),
    ],
)
def test_edited_data_is_false(copy_of, kind, old, new):
    folder = copy_of(kind)
    before, start, data = (folder / "report.html").read_text("utf-8").partition('id="data">')
    assert old in data
    (folder / "report.html").write_bytes((before + start + data.replace(old, new, 1)).encode())
    code, said = checked(folder)
    assert code == 1 and "false: report.html: it is not what the results give" in said


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('{ status: "breached", rule }', '{ status: "kept" }'),
        ("</body>", "<p>All is well.</p></body>"),
        ("</html>\n", "</html>\n<style>.bad { display: none }</style>"),
        ("\n]</script>", "\n]<!--</script>"),
    ],
)
def test_an_edited_layout_is_not_accepted(copy_of, old, new):
    edit((folder := copy_of("likely")) / "report.html", old, new)
    code, said = checked(folder)
    assert code == 3 and "its layout was edited" in said and SHOWN not in said


def test_a_page_cannot_be_taken_out_of_the_check(copy_of):
    manifest = manifest_of(folder := copy_of("likely"))
    assert checked(folder)[0] == 0
    del manifest["files"]["report.html"]
    edit(folder / "report.html", '"card.json"', '"other.json"')
    assert checked(folder, manifest)[0] == 1
    (folder / "report.html").rename(folder / "report.htm")
    assert checked(folder, manifest)[0] == 2


def test_a_new_bundle_cannot_pass_as_one_with_an_old_report(copy_of):
    manifest = manifest_of(folder := copy_of("likely")) | {"report_version": 1}
    del manifest["names"]
    assert checked(folder, manifest)[0] == 1
    lies = (own | {"prediction": "approved"} for own in records(folder))
    (folder / "report.html").write_bytes(b"".join(old_reports.pieces(folder, manifest, lies)))
    assert checked(folder, manifest)[0] == 1
    (folder / "check.py").write_text("# As if it were an earlier release's.")
    manifest["files"]["check.py"] = sha256(folder / "check.py")
    (folder / "manifest.json").write_text(json.dumps(manifest))
    said = xv.recheck(folder)
    assert said.exit_code == 1 and "only xlcverify recheck confirms" in said.text


def test_an_old_report_cannot_stand_for_what_it_could_not_show(copy_of):
    manifest = manifest_of(folder := copy_of("counted")) | {"report_version": 2}
    del manifest["names"], manifest["files"]["check.py"]
    (folder / "check.py").unlink()
    (folder / "report.html").write_bytes(
        b"".join(old_reports.pieces(folder, manifest, records(folder)))
    )
    manifest["files"]["report.html"] = sha256(folder / "report.html")
    (folder / "manifest.json").write_text(json.dumps(manifest))
    assert xv.recheck(folder).exit_code == 1


def test_the_stored_report_3_still_rechecks(tmp_path):
    shutil.unpack_archive(ROOT / "tests" / "stored" / "bundles-report-3.zip", tmp_path)
    for name in ("likely", "reasons", "words"):
        said = xv.recheck(tmp_path / name)
        assert said.certified and SHOWN in said.text
