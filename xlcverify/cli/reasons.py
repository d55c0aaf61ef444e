from dataclasses import replace
from typing import Any

import click

from xlcverify.api.reasons import plan_reasons
from xlcverify.cli import options
from xlcverify.cli.arguments import RowArguments
from xlcverify.formats.models.loading import format_suffix
from xlcverify.formats.tables.export import SUFFIXES
from xlcverify.support.errors import InputError
from xlcverify.support.text import literal, plural


@click.command("reasons", epilog=options.ROWS_HELP)
@click.option("--top", default=4, metavar="N", help="The most reasons for a row.")
@options.reason_measure
@click.option("--class", "label", metavar="LABEL", help="Keep only the rows with this prediction.")
@options.constraints
@options.distribution
@options.without("precision", help="Leave out the precision, which is the dearest part.")
@options.bundle
@options.junit
@options.no_check
@options.row_arguments
def command(**typed: Any) -> int:
    """Give each row's top reasons, how much they explain, and what would change the outcome."""
    if typed["output"] is not None and format_suffix(typed["output"]) in SUFFIXES:
        raise InputError("-o is a bundle's folder; for a spreadsheet, give --export")
    given = RowArguments(**typed)
    plan = plan_reasons(given.model, given.rows, **given.keywords)
    code = replace(given.printer, left_out=lambda: plan.of_class.skipped).show(plan.run)
    if plan.of_class.skipped:
        rows, label = plural(plan.of_class.skipped, "row"), literal(str(plan.of_class.label))
        given.printer.note(f"Left out {rows} not predicted {label}.")
    return code
