"""The settings that every task shares."""

from dataclasses import dataclass

from xlcverify.support.errors import InputError

DEFAULT_TIMEOUT = 60.0


@dataclass(frozen=True)
class Settings:
    check: bool = True
    timeout: float = DEFAULT_TIMEOUT
    strict_domain: bool = False
    versus: str | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.timeout, int | float) and self.timeout > 0):
            raise InputError(f"the timeout is {self.timeout!r}; give a number of seconds above 0")
