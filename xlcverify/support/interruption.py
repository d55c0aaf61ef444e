"""A time limit for Python code that looks at no clock of its own."""

import ctypes
import threading
from collections.abc import Callable
from typing import TypeVar

from xlcverify.support.budget import OutOfBudgetError

_T = TypeVar("_T")


class _Interrupted(BaseException):
    """It is no ``Exception``, so the interrupted code does not take it for a failure of its own."""


def within(seconds: float, work: Callable[[], _T]) -> _T:
    """The result of ``work``, which must be safe to abandon at any point. Raises OutOfBudgetError.

    A signal would serve only the main thread, and neither Dask's workers nor Windows.
    """
    if seconds >= threading.TIMEOUT_MAX:
        return work()
    thread = ctypes.c_ulong(threading.get_ident())
    first = threading.Lock()  # Whoever takes it settles whether the work is interrupted.

    def interrupt() -> None:
        if first.acquire(blocking=False):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_Interrupted))

    timer = threading.Timer(seconds, interrupt)
    timer.daemon = True
    try:
        try:
            timer.start()
            return work()
        finally:
            if not first.acquire(blocking=False):
                timer.join()  # The interruption must arrive here, and not in the caller.
            timer.cancel()
    except _Interrupted:
        raise OutOfBudgetError(f"the {seconds:g} s budget ran out") from None
