import tempfile
from pathlib import Path

import click

from xlcverify.api.demonstration import INTRODUCTION, demo
from xlcverify.cli import paths
from xlcverify.cli.output import Output
from xlcverify.cli.streams import say
from xlcverify.support.text import escaped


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
    code = Output().emit(demo(output=folder))
    say(f"Report: {escaped(str(folder / 'report.html'))}")
    return code
