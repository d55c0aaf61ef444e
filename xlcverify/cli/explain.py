from typing import Annotated

import typer

from xlcverify.audit.explain import Explain
from xlcverify.cli.options import NoCheck, RowArguments, with_shared
from xlcverify.cli.output import run_task
from xlcverify.model.sets import Kind


@with_shared
def command(
    shared: RowArguments,
    kind: Annotated[Kind, typer.Option(help="axp answers 'why?', and cxp 'why not?'.")] = "axp",
    every: Annotated[bool, typer.Option("--all", help="List every explanation.")] = False,
    limit: Annotated[int | None, typer.Option(metavar="N", help="List the first N.")] = None,
    summary: Annotated[
        bool, typer.Option("--summary", help="Give their count and sizes, not the list.")
    ] = False,
    no_check: NoCheck = False,
) -> int:
    """Give a smallest explanation of each row, or list them."""
    return run_task(Explain(kind, every, limit, summary), shared, check=not no_check)
