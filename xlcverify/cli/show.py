from json import dumps

from xlcverify.api.rows import show
from xlcverify.cli.options import Json, ModelArguments, with_shared
from xlcverify.cli.output import say
from xlcverify.formats.model_writer import model_document


@with_shared
def command(shared: ModelArguments, json: Json = False) -> int:
    """Print the model as it was understood."""
    model = shared.load()
    say(dumps(model_document(model)) if json else show(model))
    return 0
