"""The public interface."""

from xlcverify.api.comparison import compare
from xlcverify.api.demonstration import demo
from xlcverify.api.importing import from_scorecard, from_sklearn, from_statsmodels
from xlcverify.api.rows import certify, explain, ffa, iter_explanations, paxp, precision, show
from xlcverify.formats.models import load_model, save_model
from xlcverify.model.classifier import Model
from xlcverify.model.errors import InputError
from xlcverify.model.verdicts import Obligation
from xlcverify.results.attribution import Attribution
from xlcverify.results.base import RowError
from xlcverify.results.certificate import Certificate
from xlcverify.results.collection import Results
from xlcverify.results.comparison import Comparison
from xlcverify.results.explanation import Explanation
from xlcverify.results.probable import Paxp, Precision

__all__ = [
    "Attribution",
    "Certificate",
    "Comparison",
    "Explanation",
    "InputError",
    "Model",
    "Obligation",
    "Paxp",
    "Precision",
    "Results",
    "RowError",
    "certify",
    "compare",
    "demo",
    "explain",
    "ffa",
    "from_scorecard",
    "from_sklearn",
    "from_statsmodels",
    "iter_explanations",
    "load_model",
    "paxp",
    "precision",
    "save_model",
    "show",
]
