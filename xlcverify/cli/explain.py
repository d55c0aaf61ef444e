from typing import Any

import click

from xlcverify.claims.statements import Kind
from xlcverify.cli import options
from xlcverify.cli.output import run_task
from xlcverify.tasks.actions import explain_task


@click.command("explain", epilog=options.ROWS_HELP)
@click.option(
    "--kind",
    type=click.Choice(["axp", "cxp"]),
    help="axp answers 'why?', and cxp 'why not?'.  [default: axp]",
)
@options.flag("--all", help="List every explanation.")
@click.option("--limit", type=int, metavar="N", help="List the first N.")
@options.flag("--summary", help="Give their count and sizes, not the list.")
@options.flag(
    "--smallest", help="Search for a smallest one. With two classes and no trees, it is so anyway."
)
@options.flag("--inflate", help="Widen each condition of an AXp as far as it goes.")
@options.flag(
    "--actionable",
    help="Give the least change that alters the decision. The next three options imply it.",
)
@options.constraints
@options.no_check
@options.row_arguments
def command(kind: Kind | None, step: tuple[str, ...], no_check: bool, **shared: Any) -> int:
    """Give one explanation of each row, or list them."""
    limits = [shared.pop(key) for key in ("immutable", "rise_only", "fall_only")]
    own = {
        key: shared.pop(key)
        for key in ("all", "limit", "summary", "smallest", "inflate", "actionable")
    }
    arguments = options.RowArguments(**shared)
    task = explain_task(
        arguments.loaded, kind, limits=arguments.limits(*limits), step=arguments.steps(step), **own
    )
    return run_task(task, arguments, check=not no_check)
