"""The file of properties that a team keeps beside its model."""

import io
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from xlcverify.formats.files import StrPath, display_name, file_errors, read_text
from xlcverify.formats.properties.requests import KINDS, Request, subjects_of, texts_in
from xlcverify.model.categorical import label_of
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted, some, suggestion

MAX_BYTES = 1 << 20
MAX_PROPERTIES = 1000

_KEYS = (*KINDS, "where", "class", "tolerance")
_OTHER_SPELLINGS = {"rule": "rules", "independent-of": "independent_of", "same-as": "same_as"}


def _with_usual_keys(table: Mapping[str, Any], known: tuple[str, ...]) -> dict[str, Any]:
    """A key may also be spelt as its option is."""
    usual = {_OTHER_SPELLINGS.get(key, key): value for key, value in table.items()}
    if len(usual) < len(table):
        raise InputError("a key is given in two spellings; keep one")
    for key in usual:
        if key not in known:
            raise InputError(
                f"unknown key {quoted(key)}{suggestion(key, known)}; use {some(known, len(known))}"
            )
    return usual


class _Shared(NamedTuple):
    """Where a table is, and what it takes over from the top level."""

    place: str
    where: tuple[str, ...] = ()
    label: str | None = None
    tolerance: object = None


def _requests(table: Mapping[str, Any], shared: _Shared, folder: Path) -> Iterator[Request]:
    if not isinstance(name := table.get("name"), str | None):
        raise InputError("the name is not text; put it in quotes")
    where = (*shared.where, *texts_in("where", table.get("where")))
    label = label_of(table.get("class", shared.label))
    tolerance = table.get("tolerance", shared.tolerance)
    for kind in KINDS:
        subjects = subjects_of(kind, table.get(kind))
        if kind in table and not subjects:
            raise InputError(f"{kind} is empty; fill it in, or leave it out")
        for subject in subjects:
            own = str(folder / str(subject)) if kind == "same_as" else subject
            yield Request(kind, own, f"{shared.place}: {kind}", where, label, name, tolerance)


def _parsed(path: StrPath) -> dict[str, Any]:
    with file_errors(path):
        if Path(path).is_file() and Path(path).stat().st_size > MAX_BYTES:
            raise InputError(f"{display_name(path)}: it is over the limit of 1 MiB; check the path")
    try:
        return tomllib.loads(io.StringIO(read_text(path), newline=None).read())
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{display_name(path)}: it is not TOML ({error}); put text in straight quotes, "
            "and start each further property with [[property]]"
        ) from None


def read_properties(path: StrPath) -> list[Request]:
    """The top level's ``where``, ``class`` and ``tolerance`` are inherited. A path is from the file's folder."""
    file, folder, document = display_name(path), Path(path).parent, _parsed(path)
    with located(file):
        top = _with_usual_keys(document, (*_KEYS, "name", "property"))
        tables = top.get("property", [])
        tables = [tables] if isinstance(tables, dict) else tables
        if not isinstance(tables, list) or not all(isinstance(own, dict) for own in tables):
            raise InputError("'property' is no table; start each with [[property]]")
        requests = list(_requests(top, _Shared(file), folder))
        where, label = texts_in("where", top.get("where")), label_of(top.get("class"))
    for number, table in enumerate(tables, 1):
        shared = _Shared(f"{file}, property {number}", where, label, top.get("tolerance"))
        with located(shared.place):
            own = list(_requests(_with_usual_keys(table, (*_KEYS, "name")), shared, folder))
            if not own:
                raise InputError(f"it asks nothing; give one of {some(KINDS)}")
        requests += own
    if not requests:
        raise InputError(f"{file}: it has no property; give one of {some(KINDS)}")
    if len(requests) > MAX_PROPERTIES:
        raise InputError(f"{file}: it has over {MAX_PROPERTIES:,} properties; split it")
    return requests
