"""Keeps PyAV 19 and PySide6 from aborting Python 3.11 between them.

PyAV 19 treats None as immortal: it adds 2**61 to its reference count on import, and then lets the count fall by some
hundreds for each second of media. PySide6 acts on the count's low 32 bits alone. When those pass zero, after a few
minutes of media, it frees None. From Python 3.12 on, None really is immortal.
"""

import ctypes
import sys

_LOOKS_IMMORTAL = 3 << 30
"""Low bits with their sign set, which PySide6 leaves alone. From here zero is months of decoding away."""


def protect_none() -> None:
    """Call it once PyAV is imported."""
    if sys.version_info < (3, 12) and sys.getrefcount(None) > 1 << 60:
        ctypes.c_ssize_t.from_address(id(None)).value = (1 << 61) + _LOOKS_IMMORTAL
