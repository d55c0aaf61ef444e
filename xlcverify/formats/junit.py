"""JUnit XML, one test case per row, claim or property, in constant memory."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from xlcverify.formats.files import (
    StrPath,
    discarding,
    file_errors,
    real_path,
    replacing,
    temporary_file_errors,
)
from xlcverify.support.text import escaped

_NAMING = ("property", "case", "claim", "row", "id")
# An inconclusive row is an error and not a skip, which a dashboard would show as a pass.
_TAGS = {"refuted": "failure", "error": "error", "inconclusive": "error"}


@contextmanager
def junit_writer(
    path: StrPath,
) -> Iterator[Callable[[Mapping[str, Any], str, Sequence[str]], None]]:
    """Yields a function of a record, its standing and its problems. A run that fails leaves no file."""
    counts: Counter[str] = Counter()
    with file_errors(path, "write"):
        if (earlier := real_path(path)).is_file():
            earlier.unlink()  # An earlier run's report must not pass for this one's.
    with temporary_file_errors(path):
        cases = tempfile.TemporaryFile()  # noqa: SIM115 - closed just below
    with discarding(cases):

        def add(record: Mapping[str, Any], standing: str, problems: Sequence[str]) -> None:
            name = ", ".join(f"{key} {record[key]}" for key in _NAMING if key in record)
            case = Element("testcase", classname="xlcverify", name=escaped(name))
            if tag := _TAGS.get(standing):
                lines = [escaped(line) for line in problems]
                SubElement(
                    case, tag, type=standing, message=lines[0] if lines else standing
                ).text = "\n".join(lines)
            counts.update(["tests", tag or "passed"])
            with temporary_file_errors(path):
                cases.write(tostring(case) + b"\n")

        yield add
        with temporary_file_errors(path):
            cases.flush()
        with replacing(path) as stream:
            totals = f'tests="{counts["tests"]}" failures="{counts["failure"]}" errors="{counts["error"]}"'
            stream.write(
                f'<?xml version="1.0"?>\n<testsuites>\n<testsuite name="xlcverify" {totals}>\n'.encode()
            )
            cases.seek(0)
            shutil.copyfileobj(cases, stream)
            stream.write(b"</testsuite>\n</testsuites>\n")
