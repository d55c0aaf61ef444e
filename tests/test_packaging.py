"""The built wheel, in an environment that has only what it declares, and no programs on its PATH."""

import ast
import os
import subprocess
import sys
import tomllib
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import ROOT, case

MIXED = case("mixed")


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


def test_every_third_party_import_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [texts for name, texts in project["optional-dependencies"].items() if name != "dev"]
    declared = set()
    for requirement in map(Requirement, sum(extras, project["dependencies"])):
        # dask[distributed] brings the package that the extra is named after.
        declared |= {canonicalize_name(name) for name in (requirement.name, *requirement.extras)}
    providers = metadata.packages_distributions()
    undeclared = set()
    for path in (ROOT / "xlcverify").rglob("*.py"):
        packages = {module.partition(".")[0] for module in imported_modules(path)}
        for package in packages - sys.stdlib_module_names - {"xlcverify"}:
            names = map(canonicalize_name, [package, *providers.get(package, [])])
            if declared.isdisjoint(names):
                undeclared.add((package, path.relative_to(ROOT).as_posix()))
    assert undeclared == set()


def closure(distribution):
    """The installed distributions that this one needs, directly or not."""
    found, visited = {}, set()
    pending = [(distribution, "")]
    while pending:
        needing, extra = pending.pop()
        for requirement in map(Requirement, needing.requires or ()):
            if requirement.marker and not requirement.marker.evaluate({"extra": extra}):
                continue
            name = canonicalize_name(requirement.name)
            found[name] = metadata.distribution(name)
            for wanted in {"", *requirement.extras}:
                if (name, wanted) not in visited:
                    visited.add((name, wanted))
                    pending.append((found[name], wanted))
    return found.values()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as archive:
        yield archive


@pytest.fixture(scope="module")
def environment(wheel, tmp_path_factory):
    """The wheel unpacked, beside links to this environment's copies of its requirements."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=True)
    site = next(folder.glob("lib/python*/site-packages"))
    wheel.extractall(site)
    for needed in closure(metadata.Distribution.at(next(site.glob("xlcverify-*.dist-info")))):
        for name in {file.parts[0] for file in needed.files} - {"..", "__pycache__"}:
            if not (site / name).exists():
                (site / name).symlink_to(needed.locate_file(name))
    return folder


@pytest.fixture
def python(environment, tmp_path):
    def run(*arguments, code=0):
        done = subprocess.run(
            [environment / "bin" / "python", *arguments],
            cwd=tmp_path,
            env={"PATH": "", "HOME": os.fspath(tmp_path)},
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == code, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def command(python):
    return lambda *arguments, code=0: python("-m", "xlcverify", *arguments, code=code)


def test_the_wheel_holds_the_whole_package(wheel):
    packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    files = (p for p in (ROOT / "xlcverify").rglob("*") if p.is_file() and p.suffix != ".pyc")
    assert packed == {p.relative_to(ROOT).as_posix() for p in files}


def test_the_environment_has_the_wheel_and_nothing_undeclared(python, environment):
    assert Path(python("-c", "import xlcverify; print(xlcverify.__file__)")).is_relative_to(
        environment
    )
    assert "No module named" in python("-c", "import pytest", code=1)


@pytest.mark.long
def test_the_demo_runs_and_rechecks(command):
    assert "3 certified" in command("demo", "-o", "bundle")
    command("recheck", "bundle")


@pytest.mark.long
def test_workers_start_and_stop_without_pgrep(command):
    assert command("certify", *MIXED, "--jobs", "2") == command("certify", *MIXED)
    command("fuzz", "--cases", "2", "--jobs", "2")


FIT = """
import joblib, pandas
from sklearn.linear_model import LogisticRegression
rows = pandas.DataFrame({"a": [0.0, 1.0, 2.0, 3.0], "b": [1.0, 0.0, 1.0, 0.0]})
joblib.dump(LogisticRegression().fit(rows, [0, 0, 1, 1]), "fitted.joblib")
rows.to_parquet("rows.parquet")
rows.to_excel("rows.xlsx", index=False)
"""


@pytest.mark.long
def test_pickles_parquet_and_workbooks_need_no_extra(python, command, tmp_path):
    python("-c", FIT)
    command("import", "fitted.joblib", "--allow-pickle", "--data", "rows.parquet", "-o", "m.json")
    assert "4 certified" in command("certify", "m.json", "rows.xlsx", "--export", "out.xlsx")
    assert "4 certified" in command("certify", "m.json", "rows.parquet")
    assert zipfile.is_zipfile(tmp_path / "out.xlsx")


def test_a_missing_extra_is_named(command, tmp_path):
    from xgboost import XGBClassifier

    assert "its 'dask' extra" in command("explain", *MIXED, "--scheduler", "unused", code=2)
    XGBClassifier(n_estimators=1).fit([[0], [1]], [0, 1]).save_model(tmp_path / "trees.json")
    assert "its 'xgboost' extra" in command("import", "trees.json", "-o", "m.json", code=2)
