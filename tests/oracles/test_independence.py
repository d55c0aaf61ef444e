"""The oracles read the model's stored fields, and run none of the code that the engine runs on them."""

import ast
import copy
import importlib
import inspect
import pkgutil
import sys
import warnings
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

import pytest
from support import ROOT, document, real

import xlcverify as xv
from xlcverify.claims.statements import Explanations, Listing, Prediction
from xlcverify.claims.subjects import RowSubject
from xlcverify.oracles import confirm as confirming
from xlcverify.oracles.proofs import proof_files
from xlcverify.support.budget import Budget
from xlcverify.support.errors import PolicyWarning
from xlcverify.tasks.case import Case

SHARED_WITH_THE_ENGINE = [
    *(found.name for found in pkgutil.walk_packages(xv.model.__path__, "xlcverify.model.")),
    "xlcverify.claims.constraints",
    "xlcverify.claims.distribution",
    "xlcverify.claims.steps",
]

IMPORTS_ALLOWED = {
    # It copies the stored fields.
    "meaning/stored.py": {
        "xlcverify.model",
        "xlcverify.model.curves",
        "xlcverify.model.blocks",
        "xlcverify.model.text",
    },
    # These need only the type of an argument, whose fields they read.
    "meaning/changes.py": {"xlcverify.claims.constraints"},
    "checks/reasons.py": {"xlcverify.claims.distribution"},
    "judges/precision_space.py": {"xlcverify.claims.distribution"},
    "record.py": {"xlcverify.model.rows"},
}


def test_only_the_listed_modules_import_what_the_engine_shares():
    folder, found = ROOT / "xlcverify" / "oracles", {}
    for path in folder.rglob("*.py"):
        imported = set()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)
        if shared := imported & {"xlcverify.model", *SHARED_WITH_THE_ENGINE}:
            found[path.relative_to(folder).as_posix()] = shared
    assert found == IMPORTS_ALLOWED


class SharedCodeError(Exception):
    pass


def raising(name):
    def instead(*_, **__):
        raise SharedCodeError(name)

    return instead


def forbid_shared_code(patch):
    """Every function, method and property raises, even one whose value is cached. None is spared."""
    functions = {}
    for module in map(importlib.import_module, SHARED_WITH_THE_ENGINE):
        for name, thing in vars(module).items():
            if getattr(thing, "__module__", None) != module.__name__:
                continue
            if inspect.isclass(thing):
                forbid_methods(patch, thing)
            elif callable(thing):
                functions[id(thing)] = raising(name)
    for module in [m for name, m in sys.modules.items() if name.startswith("xlcverify.")]:
        for name, thing in list(vars(module).items()):
            if id(thing) in functions:
                patch.setattr(module, name, functions[id(thing)])


def forbid_methods(patch, cls):
    for name, member in list(vars(cls).items()):
        instead = raising(f"{cls.__name__}.{name}")
        if isinstance(member, property | cached_property):
            patch.setattr(cls, name, property(instead))
        elif inspect.isroutine(member) and name not in ("__repr__", "__new__"):
            patch.setattr(cls, name, instead)


def features(weigh):
    """One of each kind, with every optional key. ``weigh`` spreads a weight over the classes."""
    pieces = [
        {"lower": "0", "upper": "1", "weight": weigh(1), "offset": weigh(0)},
        {"lower": "2", "upper": "3", "weight": weigh(-1), "offset": weigh(4)},
    ]
    return [
        real("age", 0, 0, 10, integer=True, special={"99": weigh(1)}) | {"weight": weigh(0.5)},
        real("debt", 0, 0, 1, inputs="float64", missing=weigh(-1)) | {"weight": weigh(-3)},
        {"name": "curve", "kind": "piecewise", "pieces": pieces},
        {
            "name": "pay",
            "kind": "binned",
            "inputs": "float32",
            "closed": "right",
            "edges": ["0.1", "5"],
            "weights": [weigh(-1), weigh(0), weigh(2)],
        },
        {
            "name": "home",
            "kind": "categorical",
            "weights": {"own": weigh(1), "rent": weigh(-1)},
            "other": weigh(0.5),
            "missing": weigh(0),
        },
    ]


def forest(classes):
    domains = [
        {"name": "age", "kind": "number", "integer": True, "missing_codes": ["99"]},
        {"name": "pay", "kind": "number", "inputs": "float32", "missing": True},
        {"name": "home", "kind": "category", "categories": ["own", "rent"], "other": True},
    ]
    splits = [
        {"feature": "age", "below": "5", "missing": "yes"},
        {"feature": "pay", "below": "0.5"},
        {"feature": "home", "among": ["rent"]},
    ]
    trees = [{"nodes": [split | {"yes": 1, "no": 2}, "-1", "2"]} for split in splits]
    if len(classes) == 2:
        return document(domains, "-1", classes, version=2, trees=trees)
    trees = [tree | {"class": place} for place, tree in enumerate(trees)]
    return document(domains, ["0", "1", "-1"], classes, version=2, trees=trees)


MODELS = {
    "binary": document(features(str), "-4", "ab", rounding_error="1e-9"),
    "multiclass": document(features(lambda w: [-w, w, w / 4]), [4, -4, -1], "abc"),
    "forest": forest("ab"),
    "multiclass forest": forest("abc"),
}
ROWS = [
    {"age": 12, "debt": 0.3, "curve": 2.5, "pay": 7, "home": "own"},  # Its age widens the bounds.
    {"age": 99, "debt": None, "curve": 3.5, "pay": 6, "home": "boat"},
]


def ask_everything(model, versus):
    """``verify`` gets back the records of the other commands."""
    asked = {"versus": versus} if versus else {}
    results = [
        *xv.certify(model, ROWS, **asked),
        *xv.explain(model, ROWS, summary=True, **asked),
        *xv.explain(model, ROWS, smallest=True, **asked),
        *xv.explain(model, ROWS, kind="cxp", all=True, **asked),
    ]
    with warnings.catch_warnings(action="ignore", category=PolicyWarning):
        for names in (["home"], model.feature_names):
            results += xv.certify(model, ROWS, no_flip=names, **asked)
    if model.is_additive and (versus or len(model.classes) == 2):
        results += xv.explain(model, ROWS, all=True, inflate=True, **asked)
        results += xv.explain(model, ROWS, rise_only=["age"], immutable=["curve"], **asked)
        results += xv.explain(model, ROWS, immutable=model.feature_names, **asked)
        results += xv.paxp(model, ROWS, delta=0.7, **asked)
        tables = {"reference": ROWS, "distribution": ROWS}
        reasons = xv.reasons(model, ROWS, **tables, **asked)
        assert reasons.certified and xv.verify(model, ROWS, reasons, **tables).certified
        with pytest.MonkeyPatch.context() as patch:  # As if no list could be confirmed.
            patch.setattr(Case, "checkable", 0)
            results += xv.ffa(model, ROWS, versus=versus)
            results += xv.explain(model, ROWS, summary=True, versus=versus)
    results += xv.verify(model, ROWS, [result.to_dict() for result in results])
    assert {result.verdict for result in results} == {"certified"}

    rule = {"row": 1, "anchor": ["age > 3.00", "home = own"], "threshold": 0.5, "sufficient": True}
    change = {"row": 1, "changes": {"age": 1, "home": "rent"}, "minimal": "subset"}
    others = xv.verify(model, ROWS, [rule, change], **asked)
    assert {result.verdict for result in others} <= {"certified", "refuted"}


class Recording:
    """It asks the engine each question once, so that asking again runs none of the engine's code."""

    def __init__(self, prover):
        self._prover, self._answers = prover, {}

    def settle(self, rival, within, margin, budget):
        if (key := repr((rival, within, margin))) not in self._answers:
            self._answers[key] = self._prover.settle(rival, within, margin, budget)
        return self._answers[key]


def questions_in(action):
    """The subject and claims of each call to the oracles, their findings, and any guidance."""
    questions, honest = [], confirming.confirm

    def noting(subject, claims, budget, guidance):
        guidance = guidance and guidance._replace(prover=Recording(guidance.prover))
        findings = honest(subject, claims, budget, guidance)
        questions.append((subject, claims, findings, guidance))
        return findings

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(confirming, "confirm", noting)
        action()
    return questions


@pytest.mark.parametrize(
    ("name", "versus"),
    [*((name, None) for name in MODELS), ("multiclass", "c"), ("multiclass forest", "c")],
)
def test_every_claim_is_confirmed_with_none_of_the_models_code(name, versus):
    model = xv.load_model(MODELS[name])
    questions = questions_in(lambda: ask_everything(model, versus))
    kinds = {type(claim).__name__ for _, claims, *_ in questions for claim in claims}
    assert kinds >= {"Prediction", "Explanations", "Flips", "Count", "Shares"}
    if name == "binary" or (name, versus) == ("multiclass", "c"):
        assert kinds == {kind.__name__ for kind in confirming.CHECKS}

    unseen = copy.deepcopy(model)  # So that the oracles remember nothing of it.
    with pytest.MonkeyPatch.context() as patch:
        forbid_shared_code(patch)
        with pytest.raises(SharedCodeError):
            unseen.label_at(questions[0][0].values)
        for subject, claims, findings, guidance in questions:
            subject = replace(subject, model=unseen)
            assert confirming.confirm(subject, claims, Budget(), guidance) == findings
            for claim in claims:
                if isinstance(claim, Explanations) and len(claim.listings) == 2:
                    assert "check-sat" in proof_files(subject, claim, Budget())["smt2"]


def test_only_a_respelt_cell_in_an_action_goes_to_the_reader_of_rows():
    model, row = xv.load_model(MODELS["binary"]), ROWS[0] | {"age": 4}
    claim = {"row": 1, "action": {"changes": {"home": "RENT"}}}
    ((subject, claims, findings, _),) = questions_in(lambda: xv.verify(model, [row], [claim]))
    assert findings.confirmed("action-flips")
    with pytest.MonkeyPatch.context() as patch:
        forbid_shared_code(patch)
        with pytest.raises(SharedCodeError, match=r"^Categorical\.read$"):
            confirming.confirm(subject, claims, Budget())


def forest_with_age(**fields):
    model = xv.load_model(MODELS["forest"])
    (score,) = model.scores
    age = replace(score.features[0], **fields)
    return replace(model, scores=(replace(score, features=(age, *score.features[1:])),))


def test_thresholds_come_from_the_splits_and_not_from_the_stored_edges():
    model = forest_with_age(edges=(), weights=(Fraction(0),), special={})
    subject = RowSubject(model, (Fraction(2), Fraction(0), "own"))
    claims = [Prediction("a", {}), Explanations({"axp": Listing([0b110])})]
    obligations = confirming.confirm(subject, claims, Budget()).obligations
    (refuted,) = (found for found in obligations if found.status == "refuted")
    assert (refuted.claim, refuted.counterexample["point"]["age"]) == ("axp-sufficient", "5")


@pytest.mark.parametrize(
    "term", [{"weights": (Fraction(0), Fraction(-9))}, {"special": {Fraction(99): Fraction(-9)}}]
)
def test_a_model_with_both_terms_and_trees_is_refused(term):
    subject = RowSubject(forest_with_age(**term), (Fraction(2), Fraction(0), "own"))
    with pytest.raises(xv.InputError, match="has trees and also a term for 'age'"):
        confirming.confirm(subject, [Prediction("a", {})], Budget())
