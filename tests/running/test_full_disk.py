"""A full disk is one line that names the file, exit 2, and no half-written file."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest
from support import on_disk, switches

EXPORTS = ["out.csv", "out.xlsx", "out.parquet"]
OUTPUTS = [("--junit", "out.xml"), *(("--export", name) for name in EXPORTS)]


def certify(folder, rows, *options, size_limit=resource.RLIM_INFINITY, stdout=subprocess.DEVNULL):
    """Its exit code, and the one line that it complains with."""
    model, row = switches([1, 2], -1)
    files = on_disk(folder, model, [row] * rows)
    (folder / "temporary").mkdir()
    done = subprocess.run(
        [sys.executable, "-B", "-m", "xlcverify", "certify", *files, *options],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(folder / "temporary")},
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size_limit, size_limit)),
    )
    assert len(done.stderr.splitlines()) == 1, done.stderr
    assert not [*folder.glob(".*"), *folder.glob("temporary/*")]
    return done.returncode, done.stderr


needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full here")


@needs_full_device
@pytest.mark.parametrize("rows", [1, 300])
@pytest.mark.parametrize(("option", "name"), OUTPUTS)
def test_a_full_device_is_named(tmp_path, option, name, rows):
    (tmp_path / name).symlink_to("/dev/full")
    code, message = certify(tmp_path, rows, option, name)
    assert code == 2
    assert f"{name}: cannot write it (No space left on device)" in message


@pytest.mark.parametrize("rows", [3, 300])  # The first fails on closing, and the second midway.
@pytest.mark.parametrize(("option", "name"), OUTPUTS)
def test_a_file_that_cannot_grow_leaves_nothing(tmp_path, option, name, rows):
    code, message = certify(tmp_path, rows, option, name, size_limit=100)
    is_direct = name in ("out.csv", "out.parquet")
    what = "it" if is_direct else f"its temporary file in {tmp_path / 'temporary'}"
    assert code == 2
    assert f"{name}: cannot write {what} (File too large)" in message
    assert not (tmp_path / name).exists()


def test_an_earlier_workbook_outlives_a_failure_in_zipping(tmp_path):
    (tmp_path / "out.xlsx").write_text("earlier")
    code, message = certify(tmp_path, 1, "--export", "out.xlsx", size_limit=3000)
    assert (code, "out.xlsx: cannot write it (File too large)" in message) == (2, True)
    assert (tmp_path / "out.xlsx").read_text() == "earlier"


@needs_full_device
def test_one_output_is_not_blamed_for_another(tmp_path):
    with Path("/dev/full").open("w") as full:
        code, message = certify(tmp_path, 1, "--export", "out.csv", stdout=full)
    assert (code, "standard output: cannot write it" in message) == (2, True)
    assert not (tmp_path / "out.csv").exists()
