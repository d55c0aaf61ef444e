from typing import Any

import click

from xlcverify.audit.explain import Explain
from xlcverify.cli import options
from xlcverify.cli.output import run_task
from xlcverify.model.sets import Kind


@click.command("explain", epilog=options.ROWS_HELP)
@click.option(
    "--kind",
    type=click.Choice(["axp", "cxp"]),
    default="axp",
    help="axp answers 'why?', and cxp 'why not?'.",
)
@options.flag("--all", "every", help="List every explanation.")
@click.option("--limit", type=int, metavar="N", help="List the first N.")
@options.flag("--summary", help="Give their count and sizes, not the list.")
@options.no_check
@options.row_arguments
def command(
    kind: Kind, every: bool, limit: int | None, summary: bool, no_check: bool, **shared: Any
) -> int:
    """Give a smallest explanation of each row, or list them."""
    return run_task(
        Explain(kind, every, limit, summary), options.RowArguments(**shared), check=not no_check
    )
