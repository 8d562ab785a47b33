"""macOS's permission to use the camera. Its prompt needs the main thread, and the camera is opened on another."""

import sys
import threading
from importlib import import_module
from typing import Any

from streamauth.core.clock import now_s
from streamauth.core.errors import DeviceError

_UNDECIDED, _AUTHORISED = 0, 3
_ANSWER_S = 60.0


def _foundation() -> Any:
    """cv2-enumerate-cameras brings it along on macOS."""
    return import_module("AVFoundation") if sys.platform == "darwin" else None


def _status(foundation: Any) -> int:
    return foundation.AVCaptureDevice.authorizationStatusForMediaType_(foundation.AVMediaTypeVideo)


def ask_for_camera() -> None:
    """On the main thread, show the prompt if it was never answered, and wait for the answer. Elsewhere do nothing."""
    foundation = _foundation()
    if not foundation or threading.current_thread() is not threading.main_thread() or _status(foundation) != _UNDECIDED:
        return
    foundation.AVCaptureDevice.requestAccessForMediaType_completionHandler_(foundation.AVMediaTypeVideo, lambda _: None)
    end_s = now_s() + _ANSWER_S
    while _status(foundation) == _UNDECIDED and now_s() < end_s:
        foundation.NSRunLoop.currentRunLoop().runUntilDate_(foundation.NSDate.dateWithTimeIntervalSinceNow_(0.1))


def check_camera_allowed() -> None:
    if not (foundation := _foundation()) or (status := _status(foundation)) == _AUTHORISED:
        return
    if status == _UNDECIDED:
        raise DeviceError("macOS has not yet allowed the camera. Run 'streamauth doctor' once, and answer its prompt.")
    raise DeviceError("macOS does not allow the camera. Allow it in System Settings, under Privacy & Security, Camera.")
