from typing import Annotated

import typer

from xlcverify.audit.attribute import Ffa
from xlcverify.cli.options import NoCheck, RowArguments, with_shared
from xlcverify.cli.output import run_task


@with_shared
def command(
    shared: RowArguments,
    weighted: Annotated[
        bool, typer.Option("--weighted", help="Show WFFA. Records hold both.")
    ] = False,
    no_check: NoCheck = False,
) -> int:
    """Give each feature's share of a row's AXps."""
    return run_task(Ffa(weighted), shared, check=not no_check)
