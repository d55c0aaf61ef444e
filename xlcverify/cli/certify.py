from contextlib import closing
from pathlib import Path
from typing import Any

import click

from xlcverify.audit.bundle import Bundle, sha256
from xlcverify.audit.certify import Certify, paxp_task
from xlcverify.audit.gate import gate_for
from xlcverify.audit.runner import Job, run
from xlcverify.cli import options
from xlcverify.cli.output import Output
from xlcverify.cli.streams import say
from xlcverify.model.claims import Minimality
from xlcverify.model.errors import InputError
from xlcverify.model.text import escaped


@click.command("certify", epilog=options.ROWS_HELP)
@click.option(
    "-o", "--output", metavar="BUNDLE", help="Write an audit bundle, with a report, to this folder."
)
@options.flag("--overwrite", help="Replace the bundle that is there.")
@options.flag("--resume", help="Complete a bundle whose run was cut short.")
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
    if (output is None and (overwrite or resume)) or (resume and arguments.export):
        raise InputError(
            "--overwrite and --resume need -o BUNDLE, and --resume does not go with --export"
        )
    task = Certify(
        paxp_task(delta, minimal, arguments.distribution(distribution)),
        output is not None,
        export_proofs,
    )
    job = Job(arguments.loaded, task, arguments.settings())
    if not all(
        arguments.feature_list([text]) for text in forbid
    ):  # An unset variable must not pass the gate.
        raise InputError("--forbid names no feature; give one, or leave it out")
    gate = gate_for(job.model, arguments.feature_list(forbid), max_size)
    shown, rows = Output.of(arguments, shares="ffa", gate=gate, junit=junit), arguments.read()
    if output is None:
        with closing(run(job, rows, arguments.jobs, arguments.scheduler)) as results:
            return shown.emit(results)

    table = Path(arguments.table)
    inputs = [
        sha256(table) if table.is_file() else None,
        arguments.rows,
        vars(arguments.table_options()),
    ]
    bundle = Bundle(output, job, gate, {"table": inputs})
    rows = bundle.start(rows, overwrite=overwrite, resume=resume)
    with (
        closing(run(job, rows, arguments.jobs, arguments.scheduler)) as results,
        closing(bundle.recording(results)) as stored,
    ):
        code = shown.emit(stored, earlier=bundle.earlier())
    if not arguments.json:
        say(f"Report: {escaped(str(bundle.folder / 'report.html'))}")
    return code
