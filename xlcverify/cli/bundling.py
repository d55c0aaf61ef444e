"""Running a job whose results may also go into a bundle."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from xlcverify.bundle.writer import Bundle, sha256
from xlcverify.cli.options import RowArguments
from xlcverify.cli.output import Output
from xlcverify.cli.streams import say
from xlcverify.model.rows import RawRow
from xlcverify.running.runner import run
from xlcverify.support.errors import InputError
from xlcverify.support.text import escaped
from xlcverify.tasks.job import Job


def run_into_bundle(
    job: Job[Any],
    rows: Iterator[RawRow],
    arguments: RowArguments,
    shown: Output,
    output: str | None,
    overwrite: bool,
    resume: bool,
) -> int:
    if (output is None and (overwrite or resume)) or (resume and arguments.export):
        raise InputError(
            "--overwrite and --resume need -o BUNDLE, and --resume does not go with --export"
        )
    if output is None:
        with closing(run(job, rows, arguments.jobs, arguments.scheduler)) as results:
            return shown.emit(results)
    table = Path(arguments.table)
    inputs = [
        sha256(table) if table.is_file() else None,
        arguments.rows,
        vars(arguments.table_options()),
    ]
    reading = {"selection": arguments.rows, **vars(arguments.table_options())}
    bundle = Bundle(output, job, shown.gate, {"table": inputs}, reading)
    with (
        bundle.opened(rows, [arguments.table], overwrite=overwrite, resume=resume) as to_do,
        closing(run(job, to_do, arguments.jobs, arguments.scheduler)) as results,
        closing(bundle.recording(results)) as stored,
    ):
        code = shown.emit(stored, earlier=bundle.earlier())
    if not arguments.json:
        say(f"Report: {escaped(str(bundle.folder / 'report.html'))}")
    return code
