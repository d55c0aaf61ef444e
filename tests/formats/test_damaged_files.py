"""Every reader answers a damaged file with a result or a clear error."""

import subprocess
import sys

import pytest
from support import ROOT


@pytest.mark.long
@pytest.mark.parametrize("examples", ["8", pytest.param("15", marks=pytest.mark.long)])
def test_the_readers_survive_damaged_files(examples):
    command = [sys.executable, ROOT / "fuzz" / "parsers.py", "--examples", examples]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    assert done.stdout.count("clear errors") >= 20
