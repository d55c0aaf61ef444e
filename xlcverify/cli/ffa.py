from typing import Any

import click

from xlcverify.audit.attribute import Ffa
from xlcverify.cli import options
from xlcverify.cli.output import run_task


@click.command("ffa", epilog=options.ROWS_HELP)
@options.flag("--weighted", help="Show WFFA. Records hold both.")
@options.no_check
@options.row_arguments
def command(weighted: bool, no_check: bool, **shared: Any) -> int:
    """Give each feature's share of a row's AXps."""
    return run_task(Ffa(weighted), options.RowArguments(**shared), check=not no_check)
