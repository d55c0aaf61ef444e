import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT


@pytest.mark.long
def test_mypy_knows_what_each_function_takes_and_returns():
    command = [sys.executable, "-m", "mypy", Path(__file__).with_name("typed_program.py")]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
