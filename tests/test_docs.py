"""Every example in the docs runs, and prints what the docs show.

A page's ``pycon`` and ``console`` blocks run in order, in one scratch folder that holds a copy
of ``tests/cases``. A ``json`` block after a line ``<!-- file: NAME -->`` is written there first.
``...`` in the expected output matches anything. A command must exit with 0, unless it ends in
``; echo "exit $?"`` and the page shows the code.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import CASES, ROOT

import xlcverify as xv

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("encodings/*.md"))]
BLOCK = re.compile(r"^(?:<!-- file: (\S+) -->\n)?```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
SHOW_CODE = '; echo "exit $?"'


def run_command(command, expected):
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    }
    shows_its_code = command.endswith(SHOW_CODE)
    if shows_its_code:
        assert re.search(r"^exit \d+\n\Z", expected, re.MULTILINE), f"show the code of: {command}"
    stop_at_a_failure = [] if shows_its_code else ["-e"]
    done = subprocess.run(
        ["bash", "-o", "pipefail", *stop_at_a_failure, "-c", command],
        env=environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    transcript = f"$ {command}\n{done.stdout}"
    assert done.returncode == 0, f"it exited with {done.returncode}:\n{transcript}"
    assert doctest.OutputChecker().check_output(expected, done.stdout, FLAGS), transcript


def run_console(block):
    for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, expected = example.partition("\n")
        run_command(command, expected)


@pytest.mark.parametrize(
    "block",
    [
        "$ false\n",
        "$ false; true\n",
        "$ false | cat\n",
        f"$ false{SHOW_CODE}\n...\n",
        f"$ false{SHOW_CODE}\nexit 0\n",
    ],
)
def test_an_example_cannot_hide_its_exit_code(block):
    run_console(f"$ false{SHOW_CODE}\nexit 1\n")
    with pytest.raises(AssertionError):
        run_console(block)


def with_marks(page):
    return pytest.param(page, marks=[pytest.mark.lean] if page.name == "verified.md" else [])


@pytest.mark.parametrize(
    "page", [*map(with_marks, PAGES)], ids=lambda page: str(page.relative_to(ROOT))
)
def test_page(page, tmp_path, monkeypatch):
    shutil.copytree(CASES, tmp_path / "tests" / "cases")
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(), {}
    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    for file, language, block in BLOCK.findall(text):
        assert language != "python", "use a pycon block, so that it is run"
        if file:
            Path(file).write_text(block)
        elif language == "console":
            run_console(block)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs


def test_every_public_name_and_page_is_documented():
    reference = (ROOT / "docs" / "python.md").read_text()
    assert [name for name in xv.__all__ if f"`{name}" not in reference] == []
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


def test_every_file_that_the_guide_to_the_internals_names_exists():
    text = (ROOT / "docs" / "internals.md").read_text()
    paths = set(re.findall(r"`([a-z_]+/[a-z_0-9/.-]*)`", text))
    assert len(paths) > 30
    assert [
        p for p in paths if not ((ROOT / p).exists() or (ROOT / "xlcverify" / p).exists())
    ] == []
