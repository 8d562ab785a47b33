"""The one way this project compiles a Numba kernel."""

import logging
import math
import time
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

from streamauth import lanes

F = TypeVar("F", bound=Callable[..., Any])

# Enough for loops to vectorise. Full fastmath would also assume that NaN never occurs, and drop our checks for it.
_FASTMATH = {"reassoc", "contract", "arcp", "nsz"}


class _FirstRunNotice(event.Listener):
    """Given only once compiling has gone on for a second, since a plugin's one small kernel is not worth it."""

    def __init__(self) -> None:
        self._due_s: float | None = None

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("streamauth"):
            self._due_s = self._due_s or time.monotonic() + 1
            if time.monotonic() > self._due_s:
                self._due_s = math.inf
                logging.getLogger("streamauth").info(
                    "Compiling the kernels. This takes up to half a minute, once per installation."
                )

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _FirstRunNotice())


@cache
def _checksum(path: str) -> int:
    return zlib.crc32(Path(path).read_bytes())


def _callees_stamp(function: Callable[..., Any]) -> int:
    """Changes with `lanes`, and with the files of the kernels that `function` calls, however indirectly."""
    stamp = _checksum(lanes.__file__)
    for name in function.__code__.co_names:
        if callee := getattr(function.__globals__.get(name), "py_func", None):
            stamp = zlib.crc32(callee.__qualname__.encode(), stamp ^ _checksum(callee.__code__.co_filename))
    return stamp


def kernel(function: F) -> F:
    """Compile `function` on first use, without the GIL, and cache it on disk where a folder is writable.

    Numba's cache sees edits to a function's own file alone, so the name that it is cached under covers the rest.
    Define a kernel after those that it calls.
    """
    function.__qualname__ += f"_{_callees_stamp(function):08x}"
    options: dict[str, Any] = {"nogil": True, "fastmath": _FASTMATH, "error_model": "numpy"}
    try:
        return cast(F, njit(cache=True, **options)(function))
    except RuntimeError:
        return cast(F, njit(**options)(function))
