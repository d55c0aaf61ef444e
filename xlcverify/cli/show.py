from json import dumps
from typing import Any

import click

from xlcverify.cli import options
from xlcverify.cli.streams import say
from xlcverify.formats.models.writer import model_document
from xlcverify.results.description import Description


@click.command("show")
@options.model_arguments
@options.as_json
def command(json: bool, **shared: Any) -> int:
    """Print the model as it was understood."""
    model = options.load_given_model(**shared)
    say(dumps(model_document(model)) if json else Description(model))
    return 0
