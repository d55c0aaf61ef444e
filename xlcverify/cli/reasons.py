from itertools import chain
from typing import Any

import click

from xlcverify.claims.constraints import constraints_for
from xlcverify.claims.statements import Rank
from xlcverify.claims.steps import exact_steps
from xlcverify.cli import options, paths
from xlcverify.cli.bundling import run_into_bundle
from xlcverify.cli.output import Output
from xlcverify.cli.streams import complain, say
from xlcverify.formats.models.loading import format_suffix
from xlcverify.formats.tables.wording import wording_from
from xlcverify.results.flat import reasons_layout
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import literal, plural
from xlcverify.tasks.job import Job
from xlcverify.tasks.reasons import ClassFilter, FindReasons, require_checked


@click.command("reasons", epilog=options.ROWS_HELP)
@click.option("--top", default=4, metavar="N", help="The most reasons for a row.")
@click.option(
    "--rank",
    type=click.Choice(["gap", "ffa", "shortfall"]),
    help="By distance from the worst case, by FFA, or against the mean of --reference.  "
    "[default: gap, or shortfall with --reference]",
)
@click.option(
    "--reference",
    type=paths.INPUT,
    metavar="TABLE",
    help="The rows whose mean a shortfall is against.",
)
@click.option(
    "--wording",
    type=paths.INPUT,
    metavar="TABLE",
    help="Your own codes and texts: feature, code, text.",
)
@click.option("--class", "label", metavar="LABEL", help="Keep only the rows with this prediction.")
@options.constraints
@options.distribution
@options.flag("--no-precision", help="Leave out the precision, which is the dearest part.")
@options.bundle
@options.junit
@options.no_check
@options.row_arguments
def command(
    top: int,
    rank: Rank | None,
    reference: str | None,
    wording: str | None,
    label: str | None,
    distribution: str | None,
    no_precision: bool,
    output: str | None,
    overwrite: bool,
    resume: bool,
    junit: str | None,
    no_check: bool,
    **shared: Any,
) -> int:
    """Give each row's top reasons, how much they explain, and what would change the outcome."""
    *limits, step = (shared.pop(key) for key in ("immutable", "rise_only", "fall_only", "step"))
    arguments = options.RowArguments(**shared)
    model = arguments.loaded
    if output is not None and format_suffix(output) in (".csv", ".xlsx"):
        raise InputError("-o is a bundle's folder; for a spreadsheet, give --export")
    if no_precision and distribution:
        raise InputError("--distribution is for the precision; leave out one of them")
    require_checked(output, check=not no_check)
    with located("--class"):
        kept = ClassFilter(model, label)
    task = FindReasons(
        top,
        rank or ("gap" if reference is None else "shortfall"),
        arguments.distribution(reference, "reference"),
        wording_from(wording, model),
        None if no_precision else arguments.distribution(distribution),
        constraints_for(
            model, *arguments.limits(*limits), exact_steps(model, arguments.steps(step))
        ),
        output is not None,
        kept.label,
    )
    job = Job(model, task, arguments.settings(check=not no_check))
    layout = reasons_layout(min(top, len(model.features)), arguments.id_column)
    shown, rows = Output.of(arguments, layout=layout, junit=junit), kept(arguments.read())
    if (first := next(rows, None)) is None and output is None:
        shown.emit([])
        code = 0
    elif first is None:
        raise InputError(
            f"no row is {literal(str(kept.label))}, and a bundle needs one; leave out -o"
        )
    else:
        code = run_into_bundle(
            job, chain([first], rows), arguments, shown, output, overwrite, resume
        )
    if kept.skipped:
        note = f"Left out {plural(kept.skipped, 'row')} not predicted {literal(str(kept.label))}."
        (complain if arguments.json else say)(note)
    return code
