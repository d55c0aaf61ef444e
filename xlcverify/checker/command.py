"""The command line."""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path

from xlcverify.checker.bundle import Yours, check_bundle
from xlcverify.checker.plain_csv import plain_csv_rows

INTERRUPTED = 130
PURPOSE = """Exit 0 proves, in exact arithmetic, every claim in an xlcverify bundle. What stays trusted
is this file, Python, and that the bundle's model and rows are yours (see --model and --rows)."""
SAME_AS_HELP = "your own JSON file of a model that a property compares with; repeatable"
EFFORT_HELP = "allow N times the usual work and memory for a claim (default: 1)"


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=PURPOSE)
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument("--model", metavar="FILE", type=Path, help="your own JSON model")
    parser.add_argument(
        "--same-as", metavar="FILE", type=Path, action="append", default=[], help=SAME_AS_HELP
    )
    parser.add_argument("--rows", metavar="FILE", type=Path, help="your own CSV of rows")
    parser.add_argument("--id", metavar="COLUMN", help="the column of --rows that has the ids")
    parser.add_argument("--selection", metavar="1-10,25", help="the rows that were to be audited")
    parser.add_argument("--effort", metavar="N", type=int, default=1, help=EFFORT_HELP)
    given = parser.parse_args(argv)
    if given.effort < 1:
        parser.error("--effort must be a whole number, 1 or more")

    stated = {"id_column": given.id, "selection": given.selection}
    overrides = {key: value for key, value in stated.items() if value is not None}
    if overrides and given.rows is None:
        parser.error("--id and --selection are about --rows; give that as well")
    yours = Yours(
        read_model=None if given.model is None else given.model.read_bytes,
        read_rows=None if given.rows is None else partial(plain_csv_rows, given.rows),
        overrides=overrides,
        read_others=[path.read_bytes for path in given.same_as],
    )
    try:
        return check_bundle(given.folder, yours, print, given.effort)
    except KeyboardInterrupt:
        return INTERRUPTED
