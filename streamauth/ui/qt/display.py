"""Whether a window can open. Qt aborts the process when it cannot, so this is asked first and without Qt."""

import ctypes
import os
import sys
from functools import cache

from streamauth.core.errors import DeviceError

# The system libraries that Qt's wheel leaves out, and the Debian and Ubuntu packages that hold them.
_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_X11 = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
}


def _platform() -> str:
    """The Qt platform in use on Linux, or nothing if there is no display."""
    found = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb" if os.environ.get("DISPLAY") else ""
    return os.environ.get("QT_QPA_PLATFORM") or found


def has_display() -> bool:
    return not sys.platform.startswith("linux") or bool(_platform())


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def check_display() -> None:
    if not sys.platform.startswith("linux"):
        return
    needed = _ALWAYS | (_FOR_X11 if _platform() == "xcb" else {})
    if missing := [package for library, package in needed.items() if not _loads(library)]:
        raise DeviceError(f"The window needs system libraries. On Debian or Ubuntu: apt install {' '.join(missing)}.")
    if _platform() == "xcb":
        _connect(os.environ.get("DISPLAY", ""))


@cache
def _connect(display: str) -> None:
    """The connection stays open: a bare X server resets when its last client leaves, and Qt would find it gone."""
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    if xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None))):
        raise DeviceError(f"The display {display!r} cannot be opened.")
