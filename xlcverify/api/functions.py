"""Making a public function of a plan.

A plan, such as ``plan_explain``, checks its arguments and puts a run together. A command starts
that run and prints the results as they come. The public function starts it and collects them.

A plan takes the shared options as ``**shared``, typed by a class of ``tasks/settings.py``. The
public function shows each of them by name, with its default.
"""

import inspect
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast, get_args, overload

from xlcverify.formats.tables.documents import with_documents_named
from xlcverify.model.classifier import Model
from xlcverify.results.collection import Results, Tally
from xlcverify.support.errors import InputError, PolicyWarning
from xlcverify.tasks.settings import Settings

P = ParamSpec("P")
One = TypeVar("One", covariant=True)
Many = TypeVar("Many", covariant=True)

_DEFAULTS = {field.name: field.default for field in fields(Settings)}


class Plan(Protocol[One, Many]):
    @property
    def is_one_row(self) -> bool: ...
    @property
    def has_policies(self) -> bool: ...
    def one(self) -> One: ...
    def table(self) -> Many: ...


class _Frame(Protocol):
    @property
    def columns(self) -> object: ...


_Cells = list[Any] | tuple[Any, ...]
_Table = (
    str
    | os.PathLike[str]
    | _Frame
    | Mapping[str, _Cells]
    | Sequence[Mapping[str, Any] | _Cells]
    | Iterator[Any]
)
_Row = Mapping[str, object] | Sequence[object]


class RowFunction(Protocol[P, One, Many]):
    """One row gives its result, and a table gives them all. An array may be either."""

    @overload
    def __call__(self, model: Model, rows: _Table, *args: P.args, **kwargs: P.kwargs) -> Many: ...
    @overload
    def __call__(self, model: Model, rows: _Row, *args: P.args, **kwargs: P.kwargs) -> One: ...
    @overload
    def __call__(
        self, model: Model, rows: object, *args: P.args, **kwargs: P.kwargs
    ) -> One | Many: ...


def require_model(model: object) -> None:
    if not isinstance(model, Model):
        raise InputError(
            f"expected a Model, not a {type(model).__name__}; call load_model or from_sklearn first"
        )


def collected(run: Plan[One, Many]) -> One | Many:
    return run.one() if run.is_one_row else run.table()


def public_function(
    plan: Callable[Concatenate[Model, Any, P], Plan[One, Many]], returns: object
) -> RowFunction[P, One, Many]:
    """The function ``x`` of ``plan_x``. ``returns`` is the type that ``help`` shows."""

    def function(model: Model, rows: Any, *args: Any, **kwargs: Any) -> One | Many:
        run = plan(model, with_documents_named(rows, model), *args, **kwargs)
        outcome = collected(run)
        if run.has_policies:
            _warn_of_policies(outcome)
        return outcome

    named_like(function, plan, returns)
    return cast("RowFunction[P, One, Many]", function)


def named_like(function: Callable[..., Any], plan: Callable[..., Any], returns: object) -> None:
    """Gives it the plan's name, text and arguments, as ``help`` shows them."""
    signature = _by_name(inspect.signature(plan)).replace(return_annotation=returns)
    function.__signature__ = signature  # type: ignore[attr-defined]
    function.__annotations__ = {name: p.annotation for name, p in signature.parameters.items()}
    function.__annotations__["return"] = returns
    function.__name__ = function.__qualname__ = plan.__name__.removeprefix("plan_")
    function.__module__ = plan.__module__
    function.__doc__ = plan.__doc__


def _by_name(signature: inspect.Signature) -> inspect.Signature:
    *own, shared = signature.parameters.values()
    (keywords,) = get_args(shared.annotation)
    named = [
        inspect.Parameter(name, shared.KEYWORD_ONLY, default=_DEFAULTS[name], annotation=kind)
        for name, kind in keywords.__annotations__.items()
    ]
    return signature.replace(parameters=[*own, *named])


def _warn_of_policies(outcome: Any) -> None:
    """A caller who looks only at ``certified`` would miss a breach."""
    results: Iterable[Any] = outcome if isinstance(outcome, Results) else [outcome]
    if failures := Tally.of(results).policy_failures():
        warnings.warn(
            f"a policy is {' and '.join(failures)}; 'certified' does not cover policies, "
            "so look at each result's 'policies', or at the table's 'exit_code'",
            PolicyWarning,
            stacklevel=3,
        )
