from typing import Any

import click

from xlcverify.audit.attribute import Certify
from xlcverify.cli import options
from xlcverify.cli.output import run_task


@click.command("certify", epilog=options.ROWS_HELP)
@options.row_arguments
def command(**shared: Any) -> int:
    """Find and confirm every AXp and CXp of each row, with FFA."""
    return run_task(Certify(), options.RowArguments(**shared))
