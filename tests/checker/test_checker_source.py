"""The one check.py that is joined from the checker's modules, and the entry for one row."""

import ast
import json
import pickle
import shutil
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from forging import Bundle, run
from support import ROOT, case

from xlcverify import checker
from xlcverify.bundle.joined_checker import CONTENTS, checker_source
from xlcverify.checker.findings import FALSE, MALFORMED, Finding
from xlcverify.checker.row_checker import RowChecker

FOLDER = Path(checker.__file__).parent
MODULES = {
    path.stem: ast.parse(path.read_text("utf-8"), feature_version=(3, 9))
    for path in FOLDER.glob("*.py")
}
READING_ORDER = [name for names in CONTENTS.values() for name in names]


def names_bound_by(node):
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [alias.asname or alias.name for alias in node.names]
    stored = [inner for inner in ast.walk(node) if isinstance(inner, ast.Name)]
    return [name.id for name in stored if isinstance(name.ctx, ast.Store)]


def test_every_module_is_joined_once_and_opens_with_its_purpose():
    assert sorted([*READING_ORDER, "__init__"]) == sorted(MODULES)
    for name in READING_ORDER:
        assert ast.get_docstring(MODULES[name]), name
        assert checker_source().count(f'# Part "{name}"') == 1


def test_no_two_modules_define_the_same_name():
    joined = ast.parse(checker_source())
    bound = Counter(name for node in joined.body for name in names_bound_by(node))
    assert [name for name, times in bound.items() if times > 1] == []


def test_modules_import_only_the_standard_library_and_each_others_names():
    for name, tree in MODULES.items():
        imports = [n for n in ast.walk(tree) if isinstance(n, ast.Import | ast.ImportFrom)]
        assert imports == tree.body[1 : 1 + len(imports)], f"{name}: the imports come first"
        for node in imports:
            assert not any(alias.asname for alias in node.names), name
            if isinstance(node, ast.Import):
                assert {alias.name for alias in node.names} <= sys.stdlib_module_names, name
            elif not node.module.startswith("xlcverify.checker."):
                assert node.module.split(".")[0] in sys.stdlib_module_names, name


def python_3_9():
    candidates = [*Path.home().glob(".pyenv/versions/3.9*/bin/python"), shutil.which("python3.9")]
    for path in filter(None, candidates):
        if subprocess.run([path, "-V"], capture_output=True, check=False).returncode == 0:
            return path
    return pytest.skip("no Python 3.9 was found")


@pytest.mark.parametrize("python", [lambda: sys.executable, python_3_9], ids=["this", "3.9"])
def test_the_bundles_copy_runs_with_no_packages(tmp_path, python):
    model, rows = case("mixed")
    bundle = Bundle(tmp_path, model, rows, "--delta", "0.8")
    copy = bundle.folder / "check.py"
    assert copy.read_bytes() == checker_source().encode()
    zipfile.ZipFile(ROOT / "tests" / "stored" / "bundles-v2.zip").extractall(tmp_path)
    counted = zipfile.ZipFile(ROOT / "tests" / "stored" / "bundle-v3-counted.zip")
    counted.extractall(tmp_path / "counted")
    own = ["--model", model, "--rows", rows]
    stored = [[tmp_path / name] for name in ("reasons", "trees", "counted")]
    for arguments in [bundle.folder, *own], *stored:
        command = [python(), "-I", "-S", copy, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        assert done.stdout.splitlines()[-1].startswith("ACCEPTED")
        assert "model fingerprint: " in done.stdout
        assert "rows fingerprint: " in done.stdout


def test_one_row_is_checked_from_bytes_in_silence(tmp_path, capsys):
    model, rows = case("mixed")
    bundle = Bundle(tmp_path, model, rows, "--delta", "0.8", "--distribution", rows)
    tables = {"distribution.json": (bundle.folder / "distribution.json").read_bytes()}
    options = bundle.manifest["options"]
    built = RowChecker.from_stored(json.dumps(bundle.model).encode(), tables, options)
    row, result, certificate = bundle.rows[0], bundle.results[0], bundle.certificates[0]
    assert built.check(row, result, certificate) == []

    in_a_worker = pickle.loads(pickle.dumps(built))
    assert in_a_worker.check(row, result, certificate) == []
    (finding,) = pickle.loads(pickle.dumps(built.check(row, result | {"count": "9"}, certificate)))
    assert (finding.code, finding.reason) == (FALSE, "count: there are 2 AXps")
    assert [found.code for found in built.check(row, {}, certificate)] == [MALFORMED]
    with pytest.raises(Finding):
        RowChecker.from_stored(b"{}", tables, options)
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("sparse", ["zero", "missing", "refused"])
def test_bundle_3_holds_model_file_3(tmp_path, sparse):
    model, rows = case("mixed")
    bundle = Bundle(tmp_path, model, rows)
    bundle.model |= {"version": 3, "reading": {"sparse": sparse}}
    bundle.model["features"][2]["types"] = {"None": "date"}
    bundle.manifest |= {"version": 3}
    assert bundle.verdict() == 0
    assert run(bundle.folder, "--model", model, "--rows", rows) == 0
    assert bundle.verdict(model=bundle.model | {"sparse": sparse}) == 2
    assert bundle.verdict(model=bundle.model | {"version": 2}) == 2
    bundle.manifest["version"] = 2
    assert bundle.verdict() == 2
