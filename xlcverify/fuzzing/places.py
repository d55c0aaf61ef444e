"""The files that a campaign reads or may write, so that its outputs can be kept off them."""

import os
from pathlib import Path

from xlcverify.fuzzing.command_line import split_command

_CASE_FILES = ("model.json", "rows.csv", "failure.txt")


def target_files(target: str) -> list[Path]:
    """Any file that a command's words name, or the source of a module in the working folder."""
    if "{model}" not in target:
        module = target.partition(":")[0].replace(".", "/")
        return [Path(f"{module}.py"), Path(module, "__init__.py")]
    try:
        words = split_command(target)
    except ValueError:  # The campaign will refuse it, and say why.
        return []
    names = [*words, *(word.partition("=")[2] for word in words)]
    return [Path(name) for name in names if os.path.isfile(name)]  # noqa: PTH113 - never raises


def checkout_files(checkout: str) -> list[Path]:
    return list(Path(checkout).glob("scripts/*"))


def replayed_files(folder: str) -> list[Path]:
    cases = (path.parent for path in Path(folder).rglob("model.json"))
    return [case / name for case in cases for name in _CASE_FILES]


def saved_files(output: str) -> list[Path]:
    """Those of earlier failures, which are written again if the same failure is found."""
    cases = Path(output).glob("*-" + "[0-9a-f]" * 8)
    return [case / name for case in cases for name in _CASE_FILES]
