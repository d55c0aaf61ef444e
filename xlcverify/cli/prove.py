import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from xlcverify.api.proving import plan_prove
from xlcverify.claims.verdicts import exit_code
from xlcverify.cli import options, paths
from xlcverify.cli.output import coloured
from xlcverify.cli.progress import progress
from xlcverify.cli.streams import say
from xlcverify.formats.conditions.names import Names, between_commas
from xlcverify.model.classifier import Model
from xlcverify.model.whole import used_features
from xlcverify.results.collection import Tally
from xlcverify.support.errors import InputError
from xlcverify.support.text import escaped
from xlcverify.tasks.settings import DEFAULT_TIMEOUT

_ORDER_HELP = "Give categories in order, as in 'grade: C, B, A'. Repeatable."


def _columns(text: str, names: Names) -> list[str]:
    """Names separated by commas; a text that is itself a name is taken whole."""
    if names.find(text) is not None:
        return [text]
    return [name for name in between_commas(text) if name] or [""]


def _orders(texts: Iterable[str], names: Names) -> Iterator[str | dict[str, list[str]]]:
    for text in texts:
        columns = _columns(text, names)
        colons = (place for place, character in enumerate(text) if character == ":")
        colon = next((place for place in colons if names.find(text[:place]) is not None), None)
        if colon is None or all(map(names.find, columns)):
            yield from columns
        else:
            yield {text[:colon]: between_commas(text[colon + 1 :])}


def _as_arguments(model: Model, typed: dict[str, Any]) -> dict[str, Any]:
    names = Names([*used_features(model), *model.feature_names])
    return typed | {
        "independent_of": [_columns(text, names) for text in typed["independent_of"]],
        "increasing": list(_orders(typed["increasing"], names)),
        "decreasing": list(_orders(typed["decreasing"], names)),
    }


@click.command("prove", epilog="MODEL is a JSON, .xlc or .cnbc file.")
@click.option(
    "--independent-of",
    multiple=True,
    metavar="A,B",
    help="Changing only these never changes the decision. Repeatable.",
)
@click.option(
    "--increasing",
    multiple=True,
    metavar="A,B",
    help=f"The score never falls as each of these rises. {_ORDER_HELP}",
)
@click.option(
    "--decreasing",
    multiple=True,
    metavar="A,B",
    help="The score never rises as each of these rises.",
)
@click.option(
    "--same-as", multiple=True, type=paths.MODEL, metavar="MODEL", help="This model decides alike."
)
@click.option(
    "--rule",
    "rules",
    multiple=True,
    metavar="TEXT",
    help="Such as 'IF arrears = many and debt > 0.5 THEN declined'. Repeatable.",
)
@click.option(
    "--where", multiple=True, metavar="TEXT", help="Only for rows like this, such as 'age >= 18'."
)
@click.option(
    "--class",
    "label",
    metavar="LABEL",
    help="Whose score must rise or fall.  [default: the second of two classes]",
)
@click.option(
    "--tolerance",
    metavar="T",
    help="Let a score that must rise or fall go the other way by this much.",
)
@click.option("--properties", type=paths.INPUT, metavar="FILE", help="A TOML file of properties.")
@click.option(
    "--data",
    type=paths.INPUT,
    metavar="TABLE",
    help="Take counterexamples from these rows, and count those that are affected.",
)
@click.option(
    "--timeout", default=DEFAULT_TIMEOUT, metavar="SECONDS", help="The budget for each property."
)
@options.output
@options.overwrite
@options.no_recheck
@options.junit
@options.table_options
@options.missing_text
@options.as_json
@options.flag("--quiet", "-q", help="Show only the totals and the properties that need attention.")
@options.model_arguments
def command(model: str, xmap: str | None, bounds: tuple[str, ...], **typed: Any) -> int:
    """Prove properties of the whole model, or find rows at which they fail."""
    as_json, quiet = typed.pop("json"), typed.pop("quiet")
    if typed["overwrite"] and typed["output"] is None:
        raise InputError("--overwrite needs -o BUNDLE")
    loaded = options.load_given_model(model, xmap, bounds)
    run, tally = plan_prove(loaded, **_as_arguments(loaded, typed)), Tally()
    with run.started() as results, progress("properties", run.total) as meter:
        for proof in results:
            tally.add(proof)
            meter.advance()
            if as_json:
                say(json.dumps(proof.to_dict()))
            elif not quiet or proof.warnings or not proof.certified:
                say(coloured(proof))
    if not as_json:
        say(tally.totals("property"))
        if typed["output"] is not None:
            say(f"Report: {escaped(str(Path(typed['output']) / 'report.html'))}")
    return exit_code(tally.standings)
