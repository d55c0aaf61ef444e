"""The arguments that commands share, declared once."""

import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from xlcverify.audit.case import DEFAULT_TIMEOUT, Settings
from xlcverify.formats.decimals import Mark
from xlcverify.formats.files import display_name
from xlcverify.formats.models import load_model
from xlcverify.formats.row_files import TableOptions, read_rows
from xlcverify.formats.selection import Selection
from xlcverify.model.classifier import Model
from xlcverify.model.errors import InputError
from xlcverify.model.rows import RawRow
from xlcverify.model.text import quoted

NoCheck = Annotated[
    bool, typer.Option("--no-check", help="Skip the oracles. The verdict is 'unchecked'.")
]
Json = Annotated[
    bool, typer.Option("--json", help="Write JSON Lines, and nothing else, to stdout.")
]
BoundsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--bounds", metavar="NAME=LOWER:UPPER", help="A real feature's interval. Repeatable."
    ),
]


def parse_bounds(texts: list[str] | None) -> dict[str, tuple[str, str]]:
    bounds = {}
    for text in texts or ():
        name, _, ends = text.rpartition("=")
        lower, colon, upper = ends.partition(":")
        if not (name and colon) or name in bounds:
            raise InputError(
                f"--bounds: cannot use {quoted(text)}; give each feature once, as in age=18:90"
            )
        bounds[name] = lower, upper
    return bounds


@dataclass(frozen=True, kw_only=True)
class ModelArguments:
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A JSON model, or an .xlc or .cnbc file.")
    ]
    xmap: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Names for an xpxlc model. By default, the .xmap beside it."
        ),
    ] = None
    bounds: BoundsOption = None

    def load(self) -> Model:
        return load_model(self.model, xmap=self.xmap, bounds=parse_bounds(self.bounds))


@dataclass(frozen=True, kw_only=True)
class RowArguments(ModelArguments):
    table: Annotated[
        str, typer.Argument(metavar="ROWS", help="A table, an xpxlc .inst file, or - for stdin.")
    ]
    rows: Annotated[
        str | None, typer.Option(metavar="1-10,25", help="Only these rows; the first is 1.")
    ] = None
    id_column: Annotated[
        str | None,
        typer.Option("--id", metavar="COLUMN", help="Copy this column into each record."),
    ] = None
    jobs: Annotated[int, typer.Option(metavar="N", help="Worker processes.")] = 1
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="The budget for each row.")] = (
        DEFAULT_TIMEOUT
    )
    strict_domain: Annotated[
        bool, typer.Option("--strict-domain", help="Make a number beyond its bounds an error.")
    ] = False
    decimal: Annotated[
        Mark | None, typer.Option(help="The table's decimal mark, if it is unclear.")
    ] = None
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The table's encoding, if not Unicode or cp1252."),
    ] = None
    json: Json = False
    quiet: Annotated[
        bool,
        typer.Option(
            "--quiet", "-q", help="Show only the totals and the rows that need attention."
        ),
    ] = False

    def settings(self, *, check: bool = True) -> Settings:
        return Settings(check, self.timeout, self.strict_domain)

    def table_options(self) -> TableOptions:
        return TableOptions(self.id_column, self.decimal, self.encoding)

    def read(self, model: Model) -> Iterator[RawRow]:
        rows = read_rows(self.table, model, self.table_options())
        raw = None
        for raw in rows if self.rows is None else Selection(self.rows).apply(rows):
            yield raw
        if raw is None:
            raise InputError(
                f"{display_name(self.table)}: there are no rows under the header; add at least one"
            )


def with_shared(command: Callable[..., int]) -> Callable[..., int]:
    """Spread the fields of the command's first parameter, a dataclass, into its own signature."""
    first, *own = inspect.signature(command).parameters.values()
    shared = inspect.signature(first.annotation).parameters

    @functools.wraps(command)
    def run(**arguments: Any) -> int:
        return command(
            first.annotation(**{name: arguments.pop(name) for name in shared}), **arguments
        )

    required = [p for p in shared.values() if p.default is p.empty]
    optional = [p for p in shared.values() if p.default is not p.empty]
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*required, *own, *optional)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in parameters}
    return run
