"""The one way this project compiles a Numba kernel."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])

# Enough for loops to vectorise. Full fastmath would also assume that NaN never occurs, and drop our checks for it.
_FASTMATH = {"reassoc", "contract", "arcp", "nsz"}


class _FirstRunNotice(event.Listener):
    def __init__(self) -> None:
        self._is_given = False

    def on_start(self, started: event.Event) -> None:
        if not self._is_given and started.data["dispatcher"].py_func.__module__.startswith("streamauth"):
            self._is_given = True
            logging.getLogger("streamauth").info(
                "Compiling the kernels. This takes some seconds, once per installation."
            )

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _FirstRunNotice())


def kernel(function: F) -> F:
    """Compile `function` on first use, without the GIL, and cache it on disk where a folder is writable.

    Numba's cache misses edits to a callee in another file, so a kernel calls only kernels of its own file.
    """
    options: dict[str, Any] = {"nogil": True, "fastmath": _FASTMATH, "error_model": "numpy"}
    try:
        return cast(F, njit(cache=True, **options)(function))
    except RuntimeError:
        return cast(F, njit(**options)(function))
