"""What checked runs cost as whole commands from CSV to CSV, beside an earlier checkout if one is given."""

import compileall
import filecmp
import sys
import tempfile
from pathlib import Path

from common import Setup, child, main, table

import xlcverify as xv

_COMMANDS = ("explain", "certify")


def _seconds(checkout: Path, arguments: list[object], export: Path) -> float:
    program = ["env", f"PYTHONPATH={checkout}", sys.executable, "-P", "-m", "xlcverify"]
    run = child(*program, *arguments, "--quiet", "--export", export)
    if run.code:
        raise SystemExit(f"not every row is certified:\n{run.output}")
    return run.seconds


def _line(checkouts: list[Path], arguments: list[object], rounds: int) -> list[object]:
    """The checkouts take turns, and each one's best time counts."""
    with tempfile.TemporaryDirectory() as folder:
        exports = [Path(folder, f"{place}.csv") for place in range(len(checkouts))]
        sides = list(zip(checkouts, exports, strict=True))
        times = [[_seconds(own, arguments, export) for own, export in sides] for _ in range(rounds)]
        if not filecmp.cmp(exports[0], exports[-1], shallow=False):
            raise SystemExit(f"the exports of {arguments[0]} differ")
    now, *earlier = map(min, zip(*times, strict=True))
    return [f"`{arguments[0]}`", now, *([earlier[0], earlier[0] / now] if earlier else [])]


def adult(setup: Setup) -> None:
    """every row of `adult`, on one job and without a bundle"""
    checkouts = [Path(xv.__file__).parents[1], *filter(None, [setup.earlier])]
    compileall.compile_dir(checkouts[-1] / "xlcverify", quiet=1)
    files = setup.nbc_files("adult")
    header = ["", "seconds", *(["earlier", "times as fast"] if setup.earlier else [])]
    table(header, (_line(checkouts, [command, *files], setup.rounds) for command in _COMMANDS))


if __name__ == "__main__":
    main(adult)
