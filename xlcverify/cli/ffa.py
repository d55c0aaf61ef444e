from dataclasses import replace
from typing import Any

import click

from xlcverify.api.attribution import plan_ffa
from xlcverify.cli import options
from xlcverify.cli.arguments import RowArguments
from xlcverify.results.means import MeanFfa


@click.command("ffa", epilog=options.ROWS_HELP)
@options.flag("--weighted", help="Show WFFA. Records hold both.")
@click.option(
    "--method",
    type=click.Choice(["auto", "enumerate", "count", "estimate", "marco"]),
    default="auto",
    help="auto is exact where that fits the budget, and estimates otherwise.",
)
@click.option(
    "--seed", default=0, metavar="N", help="For the estimate, and the sample that is checked."
)
@click.option(
    "--margin", default=0.01, metavar="M", help="How close an estimate must be on every feature."
)
@click.option(
    "--confidence", default=0.99, metavar="C", help="The probability that it is that close."
)
@click.option(
    "--limit",
    type=int,
    metavar="N",
    help="Stop enumerate or marco after N AXps. The result is biased.",
)
@options.flag("--mean", help="Give the mean over the rows, by predicted class, and not each row.")
@options.no_check
@options.row_arguments
def command(mean: bool, weighted: bool, **typed: Any) -> int:
    """Give each feature's share of a row's AXps."""
    given = RowArguments(**typed)
    run = plan_ffa(given.model, given.rows, weighted=weighted, **given.keywords)
    means = MeanFfa(weighted=weighted) if mean else None
    return replace(given.printer, means=means).show(run)
