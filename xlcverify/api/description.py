"""A model as it was understood."""

from xlcverify.api.functions import require_model
from xlcverify.model.classifier import Model
from xlcverify.results.description import Description


def show(model: Model) -> Description:
    """The model as it was understood, to print."""
    require_model(model)
    return Description(model)
