from json import dumps
from typing import Any

import click

from xlcverify.api.comparison import compare
from xlcverify.cli import options, paths
from xlcverify.cli.streams import say


@click.command(
    "compare",
    epilog="Each is a table with one column per feature, or JSON Lines as ffa writes them.",
)
@click.argument("reference", type=paths.INPUT)
@click.argument("attributions", type=paths.INPUT)
@options.flag("--weighted", help="Take WFFA from ffa's records.")
@click.option(
    "--id", "id_column", metavar="COLUMN", help="A column of the tables that is not a feature."
)
@options.table_options
@options.as_json
def command(json: bool, **keywords: Any) -> int:
    """Score another explainer's attributions or feature sets against a reference."""
    comparison = compare(**keywords)
    say("\n".join(map(dumps, (*comparison.rows, comparison.to_dict()))) if json else comparison)
    return 0
