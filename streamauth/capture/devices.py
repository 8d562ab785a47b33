"""Lists cameras and microphones, and finds the one that a setting names."""

import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import cv2
from cv2_enumerate_cameras import enumerate_cameras

from streamauth.core.errors import DeviceError
from streamauth.core.names import canonical

_CAMERA_BACKEND = {"linux": cv2.CAP_V4L2, "darwin": cv2.CAP_AVFOUNDATION, "win32": cv2.CAP_DSHOW}.get(
    sys.platform, cv2.CAP_ANY
)


@dataclass(frozen=True)
class Device:
    index: int
    name: str
    key: str
    """What to put in the settings. Unlike the index, it stays the same between boots."""


def cameras() -> list[Device]:
    links = [link for kind in ("by-path", "by-id") for link in sorted(Path("/dev/v4l", kind).glob("*"))]
    stable = {str(link.resolve()): str(link) for link in links}
    found = sorted(enumerate_cameras(_CAMERA_BACKEND), key=lambda camera: camera.index)
    return [Device(camera.index, camera.name, stable.get(str(camera.path), camera.name)) for camera in found]


def portaudio() -> ModuleType:
    try:
        import sounddevice
    except OSError as error:
        raise DeviceError("PortAudio is missing. Install libportaudio2 (Debian, Ubuntu) or portaudio.") from error
    return sounddevice


def rescan_microphones() -> None:
    """PortAudio reads its list once, and sounddevice has no public way to read it again. No stream may be open."""
    portaudio()._terminate()
    portaudio()._initialize()


def microphones() -> list[Device]:
    found = portaudio().query_devices()
    return [Device(n, each["name"], each["name"]) for n, each in enumerate(found) if each["max_input_channels"] > 0]


def choose(kind: str, wanted: str | int, devices: list[Device]) -> Device:
    """By index, key, name or part of a name."""
    text = canonical(str(wanted))
    matches = [d for d in devices if text in (str(d.index), canonical(d.key), canonical(d.name))][:1]
    if not matches and not text.isdigit():
        matches = [d for d in devices if text.casefold() in canonical(d.name).casefold()]
    if len(matches) == 1:
        return matches[0]
    names = ", ".join(repr(d.name) for d in matches or devices)
    if matches:
        raise DeviceError(f"Several {kind}s match {text!r}: {names}.")
    raise DeviceError(f"There is no {kind} {text!r}. " + (f"Found: {names}." if devices else "None was found."))


def open_camera(wanted: str | int | None) -> cv2.VideoCapture:
    """Only ever a device: a file or an address in the settings would let a recording pass as live."""
    found = cameras()
    if isinstance(wanted, str) and wanted.startswith("/dev/"):
        wanted = Path(wanted).resolve().name.removeprefix("video") if Path(wanted).exists() else wanted
    index = choose("camera", wanted, found).index if wanted is not None else found[0].index if found else 0
    capture = cv2.VideoCapture(index, _CAMERA_BACKEND)
    if not capture.isOpened():
        busy = "The camera cannot be opened. Another program may hold it, or you may lack permission."
        raise DeviceError(busy if found else "No camera was found.")
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, 640)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 480)
    capture.set(cv2.CAP_PROP_FPS, 30)
    return capture
