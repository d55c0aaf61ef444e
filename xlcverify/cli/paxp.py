from typing import Any

import click

from xlcverify.claims.distribution import exact_delta
from xlcverify.claims.statements import Minimality
from xlcverify.cli import options
from xlcverify.cli.output import run_task
from xlcverify.tasks.precision import FindPaxp


@click.command("paxp", epilog=options.ROWS_HELP)
@click.option("--delta", default="0.95", metavar="D", help="The precision to reach, in (0, 1].")
@options.minimal
@options.distribution
@options.no_check
@options.row_arguments
def command(
    delta: str, minimal: Minimality, distribution: str | None, no_check: bool, **shared: Any
) -> int:
    """Give a short explanation that holds with a stated probability."""
    arguments = options.RowArguments(**shared)
    task = FindPaxp(exact_delta(delta), minimal, arguments.distribution(distribution))
    return run_task(task, arguments, check=not no_check)
