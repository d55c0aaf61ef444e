import tomllib
from contextlib import ExitStack
from json import dumps
from typing import Any

import click
from click.core import ParameterSource

from xlcverify.api.fuzzing import DEFAULT_CASE_TIMEOUT, DEFAULT_CASES, fuzz
from xlcverify.cli import options, paths
from xlcverify.cli.progress import progress
from xlcverify.cli.streams import say
from xlcverify.formats.files import display_name, read_text
from xlcverify.formats.junit import junit_writer
from xlcverify.fuzzing.places import checkout_files, replayed_files, saved_files, target_files
from xlcverify.fuzzing.traits import TRAITS
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted, suggestion

_LENGTHS = ("cases", "seconds", "replay")


def _read_campaign(ctx: click.Context, _: click.Parameter, path: str | None) -> None:
    """The file's keys become the options' defaults."""
    if path is None:
        return
    try:
        given = tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{display_name(path)}: {error}; write it as TOML") from None
    known = {p.name.replace("_", "-"): p for p in ctx.command.params if p.name and p.expose_value}
    ctx.default_map = {}
    for key, value in given.items():
        if key not in known:
            raise InputError(
                f"{display_name(path)}: unknown key {quoted(key)}{suggestion(key, known)}; "
                "the keys are the options' names"
            )
        texts = [str(item) for item in (value if isinstance(value, list) else [value])]
        ctx.default_map[str(known[key].name)] = texts if known[key].multiple else ",".join(texts)


@click.command("fuzz", epilog=f"The traits are {', '.join(TRAITS)}.")
@click.option("--seed", default=0, metavar="N", help="The same seed gives the same cases.")
@click.option("--cases", type=int, metavar="N", help=f"Run this many.  [default: {DEFAULT_CASES}]")
@click.option("--seconds", type=float, metavar="S", help="Run for this long instead.")
@click.option(
    "--target",
    type=paths.Reads(target_files),
    metavar="TARGET",
    help="Test another explainer: module:function, or 'COMMAND {model} {rows}'.",
)
@click.option(
    "--xpxlc", type=paths.Reads(checkout_files), metavar="DIR", help="Test this checkout of xpxlc."
)
@click.option("--supports", multiple=True, metavar="A,B", help="Use only these traits.")
@click.option("--without", multiple=True, metavar="A,B", help="Leave out these traits.")
@click.option(
    "--replay",
    type=paths.Reads(replayed_files),
    metavar="DIR",
    help="Run the saved cases in this folder instead.",
)
@click.option(
    "--campaign",
    type=paths.INPUT,
    metavar="FILE",
    is_eager=True,
    expose_value=False,
    callback=_read_campaign,
    help="Take options from this TOML file.",
)
@click.option(
    "-o",
    "--output",
    type=paths.FOLDER,
    default="fuzz-failures",
    metavar="DIR",
    help="Where failures go.",
)
@options.flag("--keep-going", help="Go on after a failure, and save one of each sort.")
@click.option(
    "--timeout",
    default=DEFAULT_CASE_TIMEOUT,
    metavar="SECONDS",
    help="A case that takes longer is a hang.",
)
@click.option("--jobs", default=1, metavar="N", help="Worker processes.")
@options.junit
@options.as_json
@click.pass_context
def command(
    ctx: click.Context, /, supports: tuple[str, ...], junit: str | None, json: bool, **given: Any
) -> int:
    """Test this tool, or another explainer, on random models."""
    typed = [
        key for key in _LENGTHS if ctx.get_parameter_source(key) == ParameterSource.COMMANDLINE
    ]
    given |= {key: None for key in _LENGTHS if typed and key not in typed}
    if given["replay"] is None:  # A replay saves nothing.
        paths.footprint_of(ctx).require_clear_of(saved_files(given["output"]))
    with ExitStack() as stack:
        add = stack.enter_context(junit_writer(junit)) if junit else lambda *_: None
        with progress("cases", lambda: given["cases"]) as meter:
            campaign = fuzz(supports=supports or None, _advance=meter.advance, **given)
        failed = {failure.property for failure in campaign.failures}
        for name in campaign.properties:
            if name not in failed:
                add({"property": name}, "certified", [])
        for failure in campaign.failures:
            add(vars(failure), "refuted", str(failure).split("\n"))
        if point := campaign._open_point():
            add({"property": "settled"}, "inconclusive", [point])
    say(dumps(campaign.to_dict()) if json else campaign)
    return campaign.exit_code
