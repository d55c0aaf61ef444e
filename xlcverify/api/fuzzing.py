"""Fuzz campaigns."""

import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from xlcverify.formats.files import StrPath
from xlcverify.results.campaign import Campaign
from xlcverify.support.errors import InputError, whole_number

DEFAULT_CASES = 200
DEFAULT_CASE_TIMEOUT = 10.0


def _listed(traits: str | Iterable[str]) -> list[str]:
    texts = [traits] if isinstance(traits, str) else traits
    return [part.strip() for text in texts for part in str(text).split(",")]


def fuzz(
    target: str | Callable[..., Any] | None = None,
    *,
    seed: int = 0,
    cases: int | None = None,
    seconds: float | None = None,
    supports: str | Iterable[str] | None = None,
    without: str | Iterable[str] = (),
    xpxlc: StrPath | None = None,
    replay: StrPath | None = None,
    output: StrPath | None = None,
    keep_going: bool = False,
    timeout: float = DEFAULT_CASE_TIMEOUT,
    jobs: int = 1,
    _advance: Callable[[], None] = lambda: None,
) -> Campaign:
    """Test this library, or the ``target``, on random models, for a number of cases or of seconds.

    The first failure is shrunk, saved under ``output`` if that is given, and ends the campaign
    unless ``keep_going``. ``replay`` runs the saved cases in a folder instead.
    """
    from xlcverify.fuzzing.campaign import Run, Target
    from xlcverify.fuzzing.outside import outside_target
    from xlcverify.fuzzing.own import Own
    from xlcverify.fuzzing.traits import chosen_traits
    from xlcverify.fuzzing.xpxlc import Xpxlc

    for what, options in (
        ("a target and xpxlc", (target, xpxlc)),
        ("more than one of cases, seconds and replay", (cases, seconds, replay)),
    ):
        if sum(option is not None for option in options) > 1:
            raise InputError(f"{what} were given; keep one")
    for what, value in (("timeout", timeout), ("time", 1 if seconds is None else seconds)):
        if not (isinstance(value, int | float) and 0 < value <= 1e8 and math.isfinite(value)):
            raise InputError(f"the {what} is {value!r}; give a finite number of seconds above 0")
    chosen: Target = Own()
    if target is not None or xpxlc is not None:
        chosen = Xpxlc(Path(xpxlc or "")) if target is None else outside_target(target)
    run = Run(
        chosen,
        chosen_traits(_listed(chosen.supports if supports is None else supports), _listed(without)),
        whole_number("the seed", seed, 0),
        timeout,
        whole_number("the number of jobs", jobs, 1, 1024),
        None if output is None else Path(output),
        keep_going,
        _advance,
    )
    if replay is not None:
        return run.replay(Path(replay))
    if seconds is None:
        cases = whole_number("the number of cases", DEFAULT_CASES if cases is None else cases, 1)
    return run.campaign(cases, seconds)
