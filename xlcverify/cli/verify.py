from dataclasses import replace
from typing import Any

import click

from xlcverify.api.verification import plan_verify
from xlcverify.claims.verdicts import EXIT_INCONCLUSIVE
from xlcverify.cli import options, paths
from xlcverify.cli.arguments import RowArguments
from xlcverify.formats.tables.selection import as_ranges
from xlcverify.results.verification import without_repeated_notes
from xlcverify.support.text import plural
from xlcverify.tasks.verify import DEFAULT_TOLERANCE


@click.command(
    "verify",
    epilog=f"{options.ROWS_HELP} CLAIMS is JSON Lines of records, xpxlc's output, "
    "a table of the reasons that were sent, or counterfactuals as a table or DiCE's JSON.",
)
@click.option(
    "--tolerance",
    default=DEFAULT_TOLERANCE,
    metavar="T",
    help="How far a stated FFA or precision may be off.",
)
@options.flag("--require-all", help="Exit 3 if a row has no claim.")
@options.distribution
@options.sent_reasons
@options.junit
@options.row_arguments
@click.argument("claims", type=paths.INPUT)
def command(require_all: bool, **typed: Any) -> int:
    """Check another tool's explanations."""
    given = RowArguments(**typed)
    plan = plan_verify(given.model, given.rows, **given.keywords)
    if require_all:
        plan = plan.requiring_all()
    printer = replace(given.printer, noun="claim", for_reading=without_repeated_notes)
    code = printer.show(plan.run)
    if plan.unclaimed:
        rows = plural(len(plan.unclaimed), "row")
        printer.note(f"No claim for {rows}: {as_ranges(plan.unclaimed)}")
    return code or (EXIT_INCONCLUSIVE if require_all and plan.unclaimed else 0)
