from typing import Any

import click

from xlcverify.claims.policies import gate_for
from xlcverify.claims.statements import Minimality
from xlcverify.cli import options
from xlcverify.cli.bundling import run_into_bundle
from xlcverify.cli.output import Output
from xlcverify.tasks.certify import Certify, paxp_task
from xlcverify.tasks.job import Job


@click.command("certify", epilog=options.ROWS_HELP)
@options.bundle
@options.flag("--export-proofs", help="Add SMT-LIB queries, and DIMACS formulas with DRUP proofs.")
@click.option(
    "--delta", metavar="D", help="Also find and confirm a PAXp that reaches this precision."
)
@options.minimal
@options.distribution
@click.option(
    "--forbid", multiple=True, metavar="A,B", help="Fail if one of these features is in any AXp."
)
@click.option(
    "--max-size", type=int, metavar="N", help="Fail if a row has no AXp of at most N features."
)
@options.junit
@options.row_arguments
def command(
    output: str | None,
    overwrite: bool,
    resume: bool,
    export_proofs: bool,
    delta: str | None,
    minimal: Minimality,
    distribution: str | None,
    forbid: tuple[str, ...],
    max_size: int | None,
    junit: str | None,
    **shared: Any,
) -> int:
    """Find and confirm every AXp and CXp of each row, with FFA."""
    arguments = options.RowArguments(**shared)
    task = Certify(
        paxp_task(delta, minimal, arguments.distribution(distribution)),
        output is not None,
        export_proofs,
    )
    job = Job(arguments.loaded, task, arguments.settings())
    gate = gate_for(job.model, arguments.some_features("--forbid", forbid), max_size)
    shown = Output.of(arguments, shares="ffa", gate=gate, junit=junit)
    return run_into_bundle(job, arguments.read(), arguments, shown, output, overwrite, resume)
