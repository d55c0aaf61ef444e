"""The command line."""

from __future__ import annotations

import argparse
from pathlib import Path

from xlcverify.checker.bundle import Yours, check_bundle

INTERRUPTED = 130
PURPOSE = """Exit 0 proves, in exact arithmetic, every claim in an xlcverify bundle. What stays trusted
is this file, Python, and that the bundle's model and rows are yours (see --model and --rows)."""


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=PURPOSE)
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument("--model", metavar="FILE", type=Path, help="your own JSON model")
    parser.add_argument("--rows", metavar="FILE", type=Path, help="your own CSV of rows")
    given = parser.parse_args(argv)
    try:
        return check_bundle(given.folder, Yours(given.model, given.rows), print)
    except KeyboardInterrupt:
        return INTERRUPTED
