"""What claims are about. It is all that the oracles are given, besides the claims."""

from dataclasses import dataclass

from xlcverify.model.classifier import Model, Value


@dataclass(frozen=True, eq=False)
class Subject:
    """A model as it was loaded: with all its classes, and with no bound widened."""

    model: Model


@dataclass(frozen=True, eq=False)
class RowSubject(Subject):
    """One row's values. With ``versus``, claims are about the prediction beating that class alone."""

    values: tuple[Value, ...]
    versus: str | None = None


@dataclass(frozen=True, eq=False)
class WholeSubject(Subject):
    """The whole model, and the ``other`` that it is compared with, if there is one."""

    other: Model | None = None

    @property
    def models(self) -> list[Model]:
        return [self.model] if self.other is None else [self.model, self.other]
