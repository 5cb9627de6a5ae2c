"""Regions for Python: counters and metrics for marked parts of a program.

    with pmux.region("solve"):
        solve()

    @pmux.region
    def assemble(): ...

Marking never raises for a failure to count, which the report notes. The other calls raise OSError.
"""

from __future__ import annotations

import ctypes
import functools
import inspect
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable, Iterator, NamedTuple, TypeVar, cast, overload

__all__ = ["Reading", "Region", "configure", "paused", "read", "region", "write_report"]

_Function = TypeVar("_Function", bound=Callable[..., Any])

# This file is installed in lib/pmux/python. The accelerator backends look the library's symbols up.
_BESIDE = Path(__file__).resolve().parent.parent.parent / "libpmux.so.1"
_library = ctypes.PyDLL(str(_BESIDE) if _BESIDE.exists() else _BESIDE.name, ctypes.RTLD_GLOBAL)
_library.pmux_register.restype = ctypes.c_void_p
_library.pmux_last_error.restype = ctypes.c_char_p


def _encode(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text!r} holds a NUL")
    return text.encode("utf-8", "backslashreplace")


def _check(result: int) -> int:
    if result < 0:
        raise OSError(-result, _library.pmux_last_error().decode("utf-8", "replace"))
    return result


class Region:
    """A context manager and a decorator. One can be reused, nested, and shared by threads."""

    def __init__(self, name: str) -> None:
        self._handle = ctypes.c_void_p(_library.pmux_register(_encode(name)))

    def __enter__(self) -> None:
        _library.pmux_begin_handle(self._handle)

    def __exit__(self, *exception: object) -> None:
        _library.pmux_end_handle(self._handle)

    def __call__(self, function: _Function) -> _Function:
        suspends = (
            inspect.isgeneratorfunction,
            inspect.iscoroutinefunction,
            inspect.isasyncgenfunction,
        )
        if any(test(function) for test in suspends):
            raise TypeError(
                f"{function.__qualname__} does its work after it has returned; "
                "use `with pmux.region(...)` between its yields or awaits"
            )

        @functools.wraps(function)
        def marked(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        return cast(_Function, marked)


@overload
def region(subject: str) -> Region: ...
@overload
def region(subject: _Function) -> _Function: ...
def region(subject: str | _Function) -> Region | _Function:
    """A region of this name. As a bare decorator, a region named after the function."""
    return Region(subject) if isinstance(subject, str) else Region(subject.__qualname__)(subject)


@contextmanager
def paused() -> Iterator[None]:
    """Leaves the block out of all the thread's regions."""
    _library.pmux_pause()
    try:
        yield
    finally:
        _library.pmux_resume()


def configure(**settings: object) -> None:
    """Before the first region: turns counting on, as in configure(events="page-faults")."""
    for key, value in settings.items():
        text = ",".join(map(str, value)) if isinstance(value, (list, tuple)) else str(value)
        _check(_library.pmux_configure(_encode(key), _encode(text)))


class Reading(NamedTuple):
    value: float
    status: str  # "measured", "estimated" or "suspect"


def read(path: str, name: str) -> Reading:
    """A counter or metric of the region at `path`, over the calls that have ended."""
    value = ctypes.c_double()
    result = _check(_library.pmux_read(_encode(path), _encode(name), ctypes.byref(value)))
    return Reading(value.value, ("measured", "estimated", "suspect")[result])


def write_report() -> None:
    """Writes the report now, as at exit."""
    _check(_library.pmux_write_report())
