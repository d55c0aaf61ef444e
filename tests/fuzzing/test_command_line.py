"""A fuzz target's command, as each system's users type it."""

import json
import shlex
import sys

import pytest
from support import document, switch

from xlcverify.fuzzing import command_line
from xlcverify.fuzzing.outside import Command
from xlcverify.fuzzing.specimen import Specimen


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (r"C:\tools\mine.exe {model} {rows}", [r"C:\tools\mine.exe", "{model}", "{rows}"]),
        (r'"C:\Program Files\x.exe" --in="{model}"', [r"C:\Program Files\x.exe", "--in={model}"]),
        (r'\\server\share\x.exe "D:\out\" #1', [r"\\server\share\x.exe", "D:\\out\\", "#1"]),
        (r"C:\Users\O'Brien\x.exe {rows}", [r"C:\Users\O'Brien\x.exe", "{rows}"]),
    ],
)
def test_windows_keeps_its_backslashes(monkeypatch, text, words):
    monkeypatch.setattr(command_line, "_IS_WINDOWS", True)
    assert command_line.split_command(text) == words


def test_elsewhere_a_backslash_escapes(monkeypatch):
    monkeypatch.setattr(command_line, "_IS_WINDOWS", False)
    assert command_line.split_command(r"my\ tool 'a b' #1") == ["my tool", "a b", "#1"]


def test_a_substituted_path_stays_one_argument(tmp_path):
    folder = tmp_path / "it's a \\ {rows} folder"
    folder.mkdir()
    echo = shlex.join([sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"])
    specimen = Specimen(document([switch("a", 1)]), [["on"]])
    printed = Command(echo + " {model} --rows={rows}").answer(specimen, folder, 60)
    assert json.loads(printed.read_text()) == [f"{folder}/model.json", f"--rows={folder}/rows.csv"]
