"""The arguments that commands share, declared once."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import click

from xlcverify.claims.distribution import Distribution
from xlcverify.cli import paths
from xlcverify.formats.files import display_name
from xlcverify.formats.models.loading import load_model
from xlcverify.formats.tables.decimals import Mark
from xlcverify.formats.tables.frames import distribution_of
from xlcverify.formats.tables.row_files import TableOptions, read_rows
from xlcverify.formats.tables.selection import Selection
from xlcverify.model.classifier import Model
from xlcverify.model.rows import RawRow
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted
from xlcverify.tasks.settings import DEFAULT_TIMEOUT, Settings

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def flag(*names: str, help: str) -> Decorator:
    return click.option(*names, is_flag=True, help=help)


no_check = flag("--no-check", help="Skip the oracles. The verdict is 'unchecked'.")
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
bundle = together(
    click.option(
        "-o",
        "--output",
        type=paths.BUNDLE,
        metavar="BUNDLE",
        help="Write an audit bundle, with a report, to this folder.",
    ),
    flag("--overwrite", help="Replace the bundle that is there."),
    flag("--resume", help="Complete a bundle whose run was cut short."),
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
    click.argument("table", type=paths.INPUT, metavar="ROWS"),
    click.option("--rows", metavar="1-10,25", help="Only these rows; the first is 1."),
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
    table_options,
    missing_text,
    as_json,
    click.option(
        "--export",
        type=paths.OUTPUT,
        metavar="FILE",
        help="Also write one line per row to a .csv or .xlsx file.",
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


@dataclass(frozen=True, kw_only=True)
class ModelArguments:
    model: str
    xmap: str | None
    bounds: tuple[str, ...]

    @cached_property
    def loaded(self) -> Model:
        return load_model(self.model, xmap=self.xmap, bounds=parse_bounds(self.bounds))

    def feature_list(self, texts: Iterable[str]) -> list[str]:
        """Names separated by commas; a text that is itself a name is taken whole."""
        known = set(self.loaded.feature_names)
        parts = (part for text in texts for part in ([text] if text in known else text.split(",")))
        return [part if part in known else part.strip() for part in parts if part.strip()]

    def some_features(self, option: str, texts: tuple[str, ...]) -> list[str]:
        if not all(self.feature_list([text]) for text in texts):  # An unset variable must not pass.
            raise InputError(f"{option} names no feature; give one, or leave it out")
        return self.feature_list(texts)

    def limits(self, *texts: tuple[str, ...]) -> tuple[list[str], list[str], list[str]]:
        flags = ("--immutable", "--rise-only", "--fall-only")
        immutable, rise_only, fall_only = map(self.some_features, flags, texts)
        return immutable, rise_only, fall_only

    def steps(self, texts: tuple[str, ...]) -> dict[str, str] | None:
        """A size without a name is for every numeric feature that has none of its own."""
        given = {name: size for name, _, size in (text.rpartition("=") for text in texts)}
        if len(given) < len(texts):
            raise InputError("--step: give each feature once, as in income=100")
        numeric = (f.name for f in self.loaded.features if f.kind != "categorical")
        return (dict.fromkeys(numeric, given.pop("")) if "" in given else {}) | given or None


@dataclass(frozen=True, kw_only=True)
class RowArguments(ModelArguments):
    table: str
    rows: str | None
    id_column: str | None
    jobs: int
    scheduler: str | None
    timeout: float
    strict_domain: bool
    versus: str | None
    decimal: Mark | None
    encoding: str | None
    sheet: str | None
    missing_text: str | None
    export: str | None
    json: bool
    quiet: bool

    def __post_init__(self) -> None:
        """A name that will be refused must not first cost the bundle that is being replaced."""
        if self.export:
            from xlcverify.formats.tables.export import table_suffix

            table_suffix(self.export)

    def settings(self, *, check: bool = True) -> Settings:
        return Settings(check, self.timeout, self.strict_domain, self.versus)

    def table_options(self) -> TableOptions:
        return TableOptions(
            self.id_column, self.decimal, self.encoding, self.sheet, self.missing_text
        )

    def distribution(self, path: str | None, role: str = "distribution") -> Distribution:
        table = TableOptions(None, self.decimal, self.encoding, missing_text=self.missing_text)
        return distribution_of(path, self.loaded, table, role)

    def read(self) -> Iterator[RawRow]:
        rows = read_rows(self.table, self.loaded, self.table_options())
        raw = None
        for raw in rows if self.rows is None else Selection(self.rows).apply(rows):
            yield raw
        if raw is None:
            raise InputError(
                f"{display_name(self.table)}: there are no rows under the header; add at least one"
            )
