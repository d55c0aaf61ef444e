from typing import Any

import click

from xlcverify.audit.certify import certify_task
from xlcverify.cli import options
from xlcverify.cli.output import run_task
from xlcverify.model.claims import Minimality


@click.command("certify", epilog=options.ROWS_HELP)
@click.option(
    "--delta", metavar="D", help="Also find and confirm a PAXp that reaches this precision."
)
@options.minimal
@options.distribution
@options.row_arguments
def command(delta: str | None, minimal: Minimality, distribution: str | None, **shared: Any) -> int:
    """Find and confirm every AXp and CXp of each row, with FFA."""
    arguments = options.RowArguments(**shared)
    task = certify_task(delta, minimal, arguments.distribution(distribution))
    return run_task(task, arguments, shares="ffa")
