"""Parameter types that say what a command does with a path, and the one check of them all.

A command only gives each path its type. The group runs the check before any command starts.
"""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

import click

from xlcverify.formats.files import StrPath
from xlcverify.formats.footprint import Footprint, model_files

_KEY = "xlcverify.paths"


class PathType(click.ParamType[str]):
    name = "path"

    def add_to(self, footprint: Footprint, value: str) -> None:
        raise NotImplementedError

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        """Click may convert a value twice, so it is noted under its parameter."""
        if ctx is not None:
            ctx.meta.setdefault(_KEY, {})[param, str(value)] = self
        return str(value)


class Reads(PathType):
    """``files_of`` gives the files that are read because of the value."""

    def __init__(self, files_of: Callable[[str], Iterable[StrPath]]) -> None:
        self._files_of = files_of

    def add_to(self, footprint: Footprint, value: str) -> None:
        footprint.inputs += self._files_of(value)


class _OutputFile(PathType):
    def add_to(self, footprint: Footprint, value: str) -> None:
        if value:  # An empty name turns --export and --junit off.
            footprint.outputs.append(value)


class _BundleFolder(PathType):
    def add_to(self, footprint: Footprint, value: str) -> None:
        footprint.bundle = value


class _OutputFolder(PathType):
    def add_to(self, footprint: Footprint, value: str) -> None:
        footprint.folders.append(value)


INPUT = Reads(lambda path: [path])
MODEL = Reads(model_files)
OUTPUT = _OutputFile()
BUNDLE = _BundleFolder()
FOLDER = _OutputFolder()


def footprint_of(ctx: click.Context) -> Footprint:
    footprint = Footprint(prints=True)
    for (_, value), kind in ctx.meta.get(_KEY, {}).items():
        kind.add_to(footprint, value)
    return footprint


def guarded(callback: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(callback)
    def checked_first(**arguments: Any) -> Any:
        footprint_of(click.get_current_context()).require_safe()
        return callback(**arguments)

    return checked_first
