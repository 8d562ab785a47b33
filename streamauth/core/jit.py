"""The one way this project compiles a Numba kernel."""

import logging
import math
import re
import sys
import time
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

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


_IMPORT = re.compile(r"^(?:from ([\w.]+) )?import (\([^)]*|.*)", re.MULTILINE)


@cache
def _sources(module: str, root: Path) -> dict[Path, int]:
    """The checksums of a module's file and of all that it imports, however indirectly, from under `root`."""
    file = getattr(sys.modules.get(module), "__file__", None)
    if not file or not file.endswith(".py") or not (path := Path(file)).is_relative_to(root):
        return {}
    text = path.read_text("utf-8")
    found = {path: zlib.crc32(text.encode())}
    for package, names in _IMPORT.findall(text) if path.name != "__init__.py" else ():
        for name in re.findall(r"[\w.]+", names):
            for imported in (package, f"{package}.{name}") if package else (name,):
                found |= _sources(imported, root)
    return found


@cache
def _stamp(module: str) -> int:
    root = Path(sys.modules[module.partition(".")[0]].__file__ or "").parent
    return zlib.crc32(repr(sorted(_sources(module, root).values())).encode())


def kernel(function: F) -> F:
    """Compile `function` on first use, without the GIL, and cache it on disk where a folder is writable.

    Numba's cache sees edits to a function's own file alone, so the name that it is cached under covers the
    files that its callees and constants come from. Each array method, slice assignment or whole-array expression in a
    kernel is compiled too, at up to seconds apiece, so loops are written out.
    """
    function.__qualname__ += f"_{_stamp(function.__module__):08x}"
    options: dict[str, Any] = {"nogil": True, "fastmath": _FASTMATH, "error_model": "numpy", "no_cfunc_wrapper": True}
    # Each caller holds its own copy of a callee, and the copies round differently. A call would go to whichever was
    # loaded first, so scores would depend on what ran before.
    options["forceinline"] = True
    try:
        return cast(F, njit(cache=True, **options)(function))
    except RuntimeError:
        return cast(F, njit(**options)(function))
