from json import dumps

import click

from xlcverify.api.comparison import compare_with
from xlcverify.cli import options, paths
from xlcverify.cli.streams import say
from xlcverify.formats.tables.decimals import Mark
from xlcverify.formats.tables.row_files import TableOptions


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
def command(
    reference: str,
    attributions: str,
    weighted: bool,
    id_column: str | None,
    decimal: Mark | None,
    encoding: str | None,
    sheet: str | None,
    json: bool,
) -> int:
    """Score another explainer's attributions or feature sets against a reference."""
    comparison = compare_with(
        reference, attributions, weighted, TableOptions(id_column, decimal, encoding, sheet)
    )
    say("\n".join(map(dumps, (*comparison.rows, comparison.to_dict()))) if json else comparison)
    return 0
