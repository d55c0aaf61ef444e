from contextlib import closing
from typing import Any

import click

from xlcverify.claims.verdicts import EXIT_INCONCLUSIVE
from xlcverify.cli import options, paths
from xlcverify.cli.output import Output
from xlcverify.cli.streams import complain, say
from xlcverify.formats.claims import read_claims
from xlcverify.formats.tables.selection import as_ranges
from xlcverify.results.verification import without_repeated_notes
from xlcverify.running.runner import run
from xlcverify.support.text import plural
from xlcverify.tasks.verify import DEFAULT_TOLERANCE, paired, verify_job


@click.command(
    "verify", epilog=f"{options.ROWS_HELP} CLAIMS is JSON Lines of records, or xpxlc's output."
)
@click.option(
    "--tolerance",
    default=DEFAULT_TOLERANCE,
    metavar="T",
    help="How far a stated FFA or precision may be off.",
)
@options.flag("--require-all", help="Exit 3 if a row has no claim.")
@options.distribution
@options.junit
@options.row_arguments
@click.argument("claims", type=paths.INPUT)
def command(
    claims: str,
    tolerance: str,
    require_all: bool,
    distribution: str | None,
    junit: str | None,
    **shared: Any,
) -> int:
    """Check another tool's explanations."""
    arguments = options.RowArguments(**shared)
    job = verify_job(
        arguments.loaded,
        arguments.settings(),
        tolerance,
        arguments.distribution(distribution),
        has_ids=arguments.id_column is not None,
    )
    pairs, unclaimed = paired(
        read_claims(claims, job.model), arguments.read(), selected=arguments.rows is not None
    )
    with closing(run(job, pairs, arguments.jobs, arguments.scheduler)) as results:
        lacking = [
            {"row": row, "error": "the row has no claim"} for row in unclaimed if require_all
        ]
        shown = results if arguments.json else without_repeated_notes(results)
        code = Output.of(arguments, noun="claim", junit=junit, junit_errors=lacking).emit(shown)
    if unclaimed:
        (complain if arguments.json else say)(
            f"No claim for {plural(len(unclaimed), 'row')}: {as_ranges(unclaimed)}"
        )
    return code or (EXIT_INCONCLUSIVE if require_all and unclaimed else 0)
