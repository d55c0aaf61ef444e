import click

from xlcverify.api.demonstration import INTRODUCTION, demo
from xlcverify.cli.output import emit
from xlcverify.cli.streams import say


@click.command("demo")
def command() -> int:
    """Fit a model on bundled data and certify a few rows."""
    say(f"{INTRODUCTION}\n")
    return emit(demo())
