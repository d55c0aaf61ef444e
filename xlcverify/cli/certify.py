from typing import Any

import click

from xlcverify.api.certification import plan_certify
from xlcverify.cli import options
from xlcverify.cli.arguments import RowArguments


@click.command("certify", epilog=options.ROWS_HELP)
@options.bundle
@options.flag("--export-proofs", help="Add SMT-LIB queries, and DIMACS formulas with DRUP proofs.")
@click.option(
    "--delta", metavar="D", help="Also find and confirm a PAXp that reaches this precision."
)
@options.minimal
@options.distribution
@click.option(
    "--forbid", multiple=True, metavar="A,B", help="Fail if one of these features is in any AXp."
)
@click.option(
    "--max-size", type=int, metavar="N", help="Fail if a row has no AXp of at most N features."
)
@click.option(
    "--no-flip",
    multiple=True,
    metavar="A,B",
    help="Fail if changing only these features can alter a row's decision.",
)
@options.junit
@options.row_arguments
def command(**typed: Any) -> int:
    """Find and confirm every AXp and CXp of each row, with FFA."""
    given = RowArguments(**typed)
    return given.printer.show(plan_certify(given.model, given.rows, **given.keywords))
