"""Records from a JSON Lines file, or from a file that holds one JSON list of them."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

from xlcverify.formats import strict_json
from xlcverify.formats.files import StrPath, display_name, file_errors
from xlcverify.support.errors import located


def records(text: Iterator[str], path: StrPath) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Each record, after the words that name its place."""
    name = display_name(path)
    with file_errors(path):
        for number, line in enumerate(text, 1):
            if line.lstrip().startswith("["):
                with located(name):
                    items = strict_json.sequence(strict_json.loads("".join(chain([line], text))))
                    found = [strict_json.mapping(item) for item in items]
                yield from ((f"{name}, item {place}", item) for place, item in enumerate(found, 1))
            elif line.strip():
                with located(place := f"{name}, line {number}"):
                    record = strict_json.mapping(strict_json.loads(line))
                yield place, record
