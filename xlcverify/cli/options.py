"""The options that commands share, declared once. Each has the name of its keyword in Python."""

from collections.abc import Callable
from typing import Any

import click

from xlcverify.cli import paths
from xlcverify.formats.models.loading import load_model
from xlcverify.model.classifier import Model
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted
from xlcverify.tasks.settings import DEFAULT_TIMEOUT

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def flag(*names: str, help: str) -> Decorator:
    return click.option(*names, is_flag=True, help=help)


def without(keyword: str, help: str) -> Decorator:
    """The flag ``--no-KEYWORD``, which makes the keyword false."""
    return click.option(
        f"--no-{keyword}", keyword, is_flag=True, callback=lambda _, __, given: not given, help=help
    )


no_check = without("check", help="Skip the oracles. The verdict is 'unchecked'.")
as_json = flag("--json", help="Write JSON Lines, and nothing else, to stdout.")
bounds = click.option(
    "--bounds",
    metavar="NAME=LOWER:UPPER",
    multiple=True,
    help="A real feature's interval. Repeatable.",
)
minimal = click.option(
    "--minimal",
    type=click.Choice(["local", "subset", "smallest"]),
    default="local",
    help="What a PAXp must beat: itself less one feature, its subsets, or all smaller sets.",
)
distribution = click.option(
    "--distribution",
    type=paths.INPUT,
    metavar="TABLE",
    help="Let free features vary as in this table, not uniformly.",
)
junit = click.option("--junit", type=paths.OUTPUT, metavar="FILE", help="Also write JUnit XML.")
constraints = together(
    click.option("--immutable", multiple=True, metavar="A,B", help="A change leaves these alone."),
    click.option(
        "--rise-only", multiple=True, metavar="A,B", help="A change may only raise these."
    ),
    click.option(
        "--fall-only", multiple=True, metavar="A,B", help="A change may only lower these."
    ),
    click.option(
        "--step",
        multiple=True,
        metavar="[NAME=]SIZE",
        help="Print new values and bounds as multiples of this. Repeatable.",
    ),
)
output = click.option(
    "-o",
    "--output",
    type=paths.BUNDLE,
    metavar="BUNDLE",
    help="Write an audit bundle, with a report, to this folder.",
)
overwrite = flag("--overwrite", help="Replace the bundle that is there.")
no_recheck = without(
    "recheck", help="Do not put the bundle to the standalone checker as it is written."
)
reason_measure = together(
    click.option(
        "--rank",
        type=click.Choice(["gap", "ffa", "shortfall"]),
        help="By distance from the worst case, by FFA, or against the mean of --reference.  "
        "[default: gap, or shortfall with --reference]",
    ),
    click.option(
        "--reference",
        type=paths.INPUT,
        metavar="TABLE",
        help="The rows whose mean a shortfall is against.",
    ),
    click.option(
        "--wording",
        type=paths.INPUT,
        metavar="TABLE",
        help="Your own codes and texts: feature, code, text.",
    ),
)
sent_reasons = together(
    reason_measure,
    click.option(
        "--top", type=int, metavar="N", help="So many reasons were due, if a row has them."
    ),
    click.option(
        "--class", "label", metavar="LABEL", help="The decision that reasons were sent for."
    ),
    click.option(
        "--shared-codes",
        type=click.Choice(["best", "sum"]),
        default="best",
        help="Score a code that covers several features as the best of them, or as their sum.",
    ),
    click.option(
        "--reason-columns",
        multiple=True,
        metavar="A,B",
        callback=lambda _, __, texts: [name.strip() for text in texts for name in text.split(",")],
        help="The table's columns of reasons, if their names do not show it.",
    ),
    without("precision", help="Leave out the reasons' precision, which is the dearest part."),
)
bundle = together(
    output,
    overwrite,
    flag("--resume", help="Complete a bundle whose run was cut short."),
    no_recheck,
)
table_options = together(
    click.option("--sheet", metavar="NAME", help="The workbook's sheet, if several fit."),
    click.option(
        "--decimal",
        type=click.Choice([".", ","]),
        help="The table's decimal mark, if it is unclear.",
    ),
    click.option(
        "--encoding", metavar="NAME", help="The table's encoding, if not Unicode or cp1252."
    ),
)
missing_text = click.option(
    "--missing-text",
    metavar="NA,NULL",
    help="The table's words for a missing value, if they are unclear.",
)
model_arguments = together(
    click.argument("model", type=paths.MODEL),
    click.option(
        "--xmap",
        type=paths.INPUT,
        metavar="FILE",
        help="Names for an xpxlc model. By default, the .xmap beside it.",
    ),
    bounds,
)
row_arguments = together(
    model_arguments,
    click.argument("rows", type=paths.INPUT, metavar="ROWS"),
    click.option("--rows", "selection", metavar="1-10,25", help="Only these rows; the first is 1."),
    click.option("--id", "id_column", metavar="COLUMN", help="Copy this column into each record."),
    click.option("--jobs", default=1, metavar="N", help="Worker processes."),
    click.option(
        "--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers instead."
    ),
    click.option(
        "--timeout", default=DEFAULT_TIMEOUT, metavar="SECONDS", help="The budget for each row."
    ),
    click.option("--versus", metavar="CLASS", help="Ask only why the prediction beats this class."),
    flag("--strict-domain", help="Make a number beyond its bounds an error."),
    flag("--second-opinion", help="For trees of any size, have Z3 confirm the case splits too."),
    table_options,
    missing_text,
    as_json,
    click.option(
        "--export",
        type=paths.OUTPUT,
        metavar="FILE",
        help="Also write one line per row to a .csv, .xlsx or .parquet file.",
    ),
    flag("--quiet", "-q", help="Show only the totals and the rows that need attention."),
)
ROWS_HELP = "MODEL is a JSON, .xlc or .cnbc file. ROWS is a table, an .inst file, or - for stdin."


def parse_bounds(texts: tuple[str, ...]) -> dict[str, tuple[str, str]]:
    given = {}
    for text in texts:
        name, _, ends = text.rpartition("=")
        lower, colon, upper = ends.partition(":")
        if not (name and colon) or name in given:
            raise InputError(
                f"--bounds: cannot use {quoted(text)}; give each feature once, as in age=18:90"
            )
        given[name] = lower, upper
    return given


def load_given_model(model: str, xmap: str | None, bounds: tuple[str, ...]) -> Model:
    return load_model(model, xmap=xmap, bounds=parse_bounds(bounds))
