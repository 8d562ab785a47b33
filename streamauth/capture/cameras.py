"""Lists the cameras, and opens the one that a setting names or else the first that gives a usable picture."""

import hashlib
import logging
import re
import sys
from collections import Counter
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from cv2_enumerate_cameras import enumerate_cameras

from streamauth.capture.devices import Device, matching
from streamauth.capture.permission import check_camera_allowed
from streamauth.core.arrays import Array
from streamauth.core.clock import now_s
from streamauth.core.errors import DeviceError

STOPPED = "The camera has stopped delivering pictures. It may be unplugged, or held by another program."
_BUSY = "The camera cannot be opened. Another program may hold it, or you may lack permission."
_BACKEND = {"linux": cv2.CAP_V4L2, "darwin": cv2.CAP_AVFOUNDATION, "win32": cv2.CAP_DSHOW}.get(
    sys.platform, cv2.CAP_ANY
)
_LINKS, _CLASS = Path("/dev/v4l"), Path("/sys/class/video4linux")
_VIRTUAL = re.compile(r"virtual|loopback|dummy|\bOBS\b", re.IGNORECASE)
_TRIAL_S = 2.0  # A camera's first frames are often black.
_last_choice: list[Device] = []


class _Picture(IntEnum):
    """What a camera gives, best first."""

    COLOUR = 0
    GREY = 1
    BLANK = 2


def cameras() -> list[Device]:
    found = sorted(enumerate_cameras(_BACKEND), key=lambda camera: camera.index)
    by_id, by_path = (
        {str(link.resolve()): str(link) for link in sorted((_LINKS / kind).glob("*"))} for kind in ("by-id", "by-path")
    )
    names, devices = Counter(camera.name for camera in found), []
    for camera in found:
        path = str(camera.path)
        # Cameras of one model with no serial number share one link by id, which leads to whichever came last.
        placed = by_path.get(path) or f"{camera.name} @ {hashlib.sha256(path.encode()).hexdigest()[:8]}"
        key = placed if names[camera.name] > 1 else by_id.get(path) or by_path.get(path) or camera.name
        devices.append(Device(camera.index, camera.name, key, (placed, by_id.get(path, placed))))
    return devices


def _is_virtual(device: Device) -> bool:
    return bool(_VIRTUAL.search(device.name)) or "virtual" in (_CLASS / f"video{device.index}").resolve().parts


def candidates(wanted: str | int | None) -> list[Device]:
    """Only ever devices: a file or an address in the settings would let a recording pass as live.

    For the same reason, a virtual camera never stands in for a real one that is busy.
    """
    found = cameras()
    if wanted is None:
        return [device for device in found if not _is_virtual(device)] or found
    if isinstance(wanted, str) and wanted.startswith("/dev/") and Path(wanted).exists():
        wanted = Path(wanted).resolve().name.removeprefix("video")
    return matching("camera", wanted, found)


def next_frame(capture: Any) -> Array:
    """`read` ignores what `retrieve` says, so on DirectShow it passes an unfilled buffer off as a frame."""
    is_filled, frame = capture.retrieve() if capture.grab() else (False, None)
    if not is_filled or frame is None:
        raise DeviceError(STOPPED)
    return frame


def _opened(index: int, trouble: str = _BUSY) -> cv2.VideoCapture:
    capture = cv2.VideoCapture(index, _BACKEND)
    if not capture.isOpened():
        raise DeviceError(trouble)
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, 640)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 480)
    capture.set(cv2.CAP_PROP_FPS, 30)
    return capture


def _picture_of(capture: cv2.VideoCapture) -> _Picture:
    """An infrared camera's is grey, and a shuttered one's flat. A placeholder repeats to the bit."""
    first, best, end_s = next_frame(capture)[::7, ::7], _Picture.BLANK, now_s() + _TRIAL_S
    while now_s() < end_s:
        frame = np.atleast_3d(next_frame(capture)[::7, ::7])
        if np.ptp(frame, axis=(0, 1)).max() >= 8 and not np.array_equal(frame, np.atleast_3d(first)):
            if np.ptp(frame, axis=2).max() >= 8:
                return _Picture.COLOUR
            best = _Picture.GREY
    return best


def _best_of(devices: list[Device]) -> tuple[Device, cv2.VideoCapture]:
    """One at a time, since two on one USB bus may not open together. The last choice is tried first."""
    found: dict[Device, _Picture] = {}
    for device in sorted(devices, key=lambda device: device not in _last_choice):
        with suppress(DeviceError, cv2.error):
            capture = _opened(device.index)
            try:
                found[device] = _picture_of(capture)
            finally:
                if found.get(device) is not _Picture.COLOUR:
                    capture.release()
            if found[device] is _Picture.COLOUR:
                return device, capture
    if not found:
        raise DeviceError(_BUSY)
    best = min(found, key=found.__getitem__)
    return best, _opened(best.index)


def open_camera(wanted: str | int | None) -> cv2.VideoCapture:
    check_camera_allowed()
    devices = candidates(wanted)
    if not devices:
        return _opened(0, "No camera was found.")
    chosen, capture = _best_of(devices) if devices[1:] else (devices[0], _opened(devices[0].index))
    if [chosen] != _last_choice and (devices[1:] or (wanted is None and cameras()[1:])):
        logging.getLogger("streamauth").info(
            "Using the camera %r. To keep it, set camera = %r.", chosen.name, chosen.key
        )
    _last_choice[:] = [chosen]
    return capture


def camera_in_use() -> Device | None:
    """The one that was opened last."""
    return _last_choice[0] if _last_choice else None
