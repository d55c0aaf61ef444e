from typing import Any

import click

from xlcverify.api.explanations import plan_explain
from xlcverify.cli import options
from xlcverify.cli.arguments import RowArguments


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
def command(**typed: Any) -> int:
    """Give one explanation of each row, or list them."""
    given = RowArguments(**typed)
    return given.printer.show(plan_explain(given.model, given.rows, **given.keywords))
