from typing import Any

import click

from xlcverify.cli import options
from xlcverify.cli.output import run_task
from xlcverify.tasks.precision import precision_task


@click.command("precision", epilog=options.ROWS_HELP)
@click.option(
    "--features", multiple=True, metavar="A,B", help="The features to keep fixed. Repeatable."
)
@options.distribution
@options.no_check
@options.row_arguments
def command(
    features: tuple[str, ...], distribution: str | None, no_check: bool, **shared: Any
) -> int:
    """Give the probability that a prediction stays with some features fixed."""
    arguments = options.RowArguments(**shared)
    task = precision_task(
        arguments.loaded, arguments.feature_list(features), arguments.distribution(distribution)
    )
    return run_task(task, arguments, check=not no_check)
