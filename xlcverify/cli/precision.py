from typing import Any

import click

from xlcverify.api.precision import plan_precision
from xlcverify.cli import options
from xlcverify.cli.arguments import RowArguments


@click.command("precision", epilog=options.ROWS_HELP)
@click.option(
    "--features", multiple=True, metavar="A,B", help="The features to keep fixed. Repeatable."
)
@options.distribution
@options.no_check
@options.row_arguments
def command(features: tuple[str, ...], **typed: Any) -> int:
    """Give the probability that a prediction stays with some features fixed."""
    given = RowArguments(**typed)
    run = plan_precision(given.model, given.rows, given.feature_list(features), **given.keywords)
    return given.printer.show(run)
