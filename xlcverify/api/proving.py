"""Properties of a whole model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ParamSpec, Unpack

from xlcverify.api.functions import named_like, require_model
from xlcverify.formats.files import StrPath
from xlcverify.formats.properties.requests import KINDS, Request, subjects_of, texts_in
from xlcverify.formats.properties.toml_files import read_properties
from xlcverify.model.categorical import label_of
from xlcverify.model.classifier import Model
from xlcverify.results.proof import Proofs
from xlcverify.running.proving import ProofRun
from xlcverify.support.errors import InputError
from xlcverify.tasks.settings import ProveKeywords, Settings

P = ParamSpec("P")
_Orders = str | Mapping[str, Sequence[object]] | Iterable[str | Mapping[str, Sequence[object]]]


def plan_prove(
    model: Model,
    *,
    independent_of: str | Iterable[str] | Iterable[Sequence[str]] = (),
    increasing: _Orders = (),
    decreasing: _Orders = (),
    same_as: Model | StrPath | Sequence[Model | StrPath] | None = None,
    rules: str | Iterable[str] = (),
    where: str | Iterable[str] | None = None,
    label: object = None,
    tolerance: float | str | None = None,
    properties: StrPath | None = None,
    data: Any = None,
    **shared: Unpack[ProveKeywords],
) -> ProofRun:
    """Prove properties of the model over its whole domain, or find rows at which they fail.

    ``independent_of``: changing only these columns never changes the decision.
    ``increasing``, ``decreasing``: the score for ``label``, by default the second of two classes,
    never falls, or never rises, by more than any ``tolerance``, as each of these columns rises.
    ``same_as``: another model decides alike. ``rules``: each ``IF ... THEN class`` always holds.
    ``where`` narrows the domain of them all, and ``properties`` is a TOML file with more.
    Counterexamples come from ``data`` where they can. ``timeout`` is for each property.
    Returns ``Results`` with one ``Proof`` for each property.
    """
    settings = Settings.of(shared, ProveKeywords)
    require_model(model)
    conditions = texts_in("where", where)
    given = zip(KINDS, (independent_of, increasing, decreasing, same_as, rules), strict=True)
    requests = [
        Request(kind, subject, kind, conditions, label_of(label), tolerance=tolerance)
        for kind, value in given
        for subject in subjects_of(kind, value)
    ]
    for request in [] if properties is None else read_properties(properties):
        own_label = label_of(label) if request.label is None else request.label
        allowed = tolerance if request.tolerance is None else request.tolerance
        narrowed = (*conditions, *request.where)
        requests.append(request._replace(where=narrowed, label=own_label, tolerance=allowed))
    if not requests:
        raise InputError(
            "there is nothing to prove; give --independent-of, --increasing, --decreasing, "
            "--same-as, --rule or --properties (or those arguments in Python)"
        )
    has_orders = any(own.kind in ("increasing", "decreasing") for own in requests)
    if not has_orders and (label, tolerance) != (None, None):
        raise InputError(
            "a class and a tolerance say whose score must rise or fall, and how strictly; "
            "give --increasing or --decreasing too, or leave them out"
        )
    return ProofRun(model, requests, data, settings, [] if properties is None else [properties])


def _collecting(plan: Callable[P, ProofRun]) -> Callable[P, Proofs]:
    def function(*args: P.args, **kwargs: P.kwargs) -> Proofs:
        return plan(*args, **kwargs).table()

    named_like(function, plan, Proofs)
    return function


prove = _collecting(plan_prove)
