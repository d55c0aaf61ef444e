import tempfile
from pathlib import Path

import click

from xlcverify.api.demonstration import INTRODUCTION, plan_demo
from xlcverify.cli import paths
from xlcverify.cli.output import Printer
from xlcverify.cli.streams import say


@click.command("demo")
@click.option(
    "-o",
    "--output",
    type=paths.BUNDLE,
    metavar="BUNDLE",
    help="The bundle's folder. By default, a new temporary one.",
)
def command(output: str | None) -> int:
    """Fit a model on bundled data, certify a few rows and write a report."""
    folder = Path(output or tempfile.mkdtemp(prefix="xlcverify-demo-"))
    say(f"{INTRODUCTION}\n")
    return Printer().show(plan_demo(folder))
