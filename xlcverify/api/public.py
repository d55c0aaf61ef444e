"""The public interface."""

from xlcverify.api.attribution import ffa
from xlcverify.api.certification import certify
from xlcverify.api.comparison import compare
from xlcverify.api.demonstration import demo
from xlcverify.api.dependence import declare
from xlcverify.api.description import show
from xlcverify.api.explanations import explain, iter_explanations
from xlcverify.api.fuzzing import fuzz
from xlcverify.api.importing import from_lightgbm, from_sklearn, from_statsmodels, from_xgboost
from xlcverify.api.model_files import from_file
from xlcverify.api.plotting import plot
from xlcverify.api.precision import paxp, precision
from xlcverify.api.proving import prove
from xlcverify.api.reasons import reasons
from xlcverify.api.scorecards import from_scorecard
from xlcverify.api.verification import verify
from xlcverify.bundle.recheck import Recheck, recheck
from xlcverify.claims.verdicts import Obligation
from xlcverify.formats.models.loading import load_model, save_model
from xlcverify.model.classifier import Model
from xlcverify.results.action import Change
from xlcverify.results.attribution import Attribution
from xlcverify.results.base import RowError
from xlcverify.results.campaign import Campaign, Failure
from xlcverify.results.certificate import Certificate
from xlcverify.results.collection import Results
from xlcverify.results.comparison import Comparison
from xlcverify.results.explanation import Explanation, InflatedRule
from xlcverify.results.precision import Paxp, Precision
from xlcverify.results.proof import Proof
from xlcverify.results.reasons import Reason, Reasons
from xlcverify.results.rules import Witness
from xlcverify.results.verification import Verification, Verifications
from xlcverify.support.errors import InputError

__all__ = [
    "Attribution",
    "Campaign",
    "Certificate",
    "Change",
    "Comparison",
    "Explanation",
    "Failure",
    "InflatedRule",
    "InputError",
    "Model",
    "Obligation",
    "Paxp",
    "Precision",
    "Proof",
    "Reason",
    "Reasons",
    "Recheck",
    "Results",
    "RowError",
    "Verification",
    "Verifications",
    "Witness",
    "certify",
    "compare",
    "declare",
    "demo",
    "explain",
    "ffa",
    "from_file",
    "from_lightgbm",
    "from_scorecard",
    "from_sklearn",
    "from_statsmodels",
    "from_xgboost",
    "fuzz",
    "iter_explanations",
    "load_model",
    "paxp",
    "plot",
    "precision",
    "prove",
    "reasons",
    "recheck",
    "save_model",
    "show",
    "verify",
]
