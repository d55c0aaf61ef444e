from typing import Any

import click

from xlcverify.api.precision import plan_paxp
from xlcverify.cli import options
from xlcverify.cli.arguments import RowArguments


@click.command("paxp", epilog=options.ROWS_HELP)
@click.option("--delta", default="0.95", metavar="D", help="The precision to reach, in (0, 1].")
@options.minimal
@options.distribution
@options.no_check
@options.row_arguments
def command(**typed: Any) -> int:
    """Give a short explanation that holds with a stated probability."""
    given = RowArguments(**typed)
    return given.printer.show(plan_paxp(given.model, given.rows, **given.keywords))
