import subprocess
import sys
import zipfile

from support import ROOT


def test_the_wheel_holds_the_whole_package_and_runs_on_its_own(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
        wheel.extractall(tmp_path / "site")
    files = (p for p in (ROOT / "xlcverify").rglob("*") if p.is_file() and p.suffix != ".pyc")
    assert packed == {p.relative_to(ROOT).as_posix() for p in files}
    program = "import xlcverify as xv; print(xv.__file__, xv.demo().certified)"
    output = subprocess.check_output(
        [sys.executable, "-c", program], cwd=tmp_path / "site", text=True
    )
    assert output.split() == [str(tmp_path / "site" / "xlcverify" / "__init__.py"), "True"]
