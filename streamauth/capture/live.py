"""A camera and a microphone as one source."""

from collections.abc import Generator
from contextlib import ExitStack
from functools import partial

from streamauth.capture.camera import Camera
from streamauth.capture.cameras import candidates, open_camera
from streamauth.capture.microphone import Microphone
from streamauth.capture.permission import ask_for_camera, check_camera_allowed
from streamauth.core.chunks import Batch
from streamauth.core.clock import now_s
from streamauth.core.errors import DeviceError
from streamauth.core.settings import Settings

_WAIT_S = 0.06


class LiveSource:
    """Iterating opens the devices and gives a batch per frame, or a little later without one. Closing releases them."""

    def __init__(self, camera: Camera, microphone: Microphone) -> None:
        self.camera, self.microphone = camera, microphone
        self.origin_s = 0.0
        """The time on the capture clock that batches count from."""

    @property
    def overruns(self) -> int:
        return self.camera.overruns + self.microphone.overruns

    def age_s(self, time_s: float) -> float:
        """How long ago that time was."""
        return now_s() - self.origin_s - time_s

    def __iter__(self) -> Generator[Batch, None, None]:
        self.origin_s = now_s()
        with ExitStack() as stack:
            for device in (self.camera, self.microphone):
                stack.callback(device.stop)
                device.start()
            yield from self._until_camera_opens()
            while True:
                self.camera.wait(_WAIT_S)
                time_s = now_s() - self.origin_s
                pictures, sounds = self.camera.read(self.origin_s), self.microphone.read(self.origin_s)
                yield Batch(time_s, pictures, sounds, f"{self.camera.fault} {self.microphone.fault}".strip())

    def _until_camera_opens(self) -> Generator[Batch, None, None]:
        """Time stands at zero meanwhile, so that a slow camera uses up none of an attempt. One that fails does."""
        started_s = self.origin_s
        while self.camera.is_opening:
            self.origin_s = now_s()
            self.microphone.read(self.origin_s)
            yield Batch(0.0, fault=self.camera.fault)
            self.camera.wait(_WAIT_S)
        if self.camera.fault:
            self.origin_s = started_s


def unchecked_source(settings: Settings) -> LiveSource:
    """The devices that the settings name. One that is missing is a fault in each batch, until it comes."""
    ask_for_camera()
    camera = Camera(partial(open_camera, settings.camera), settings.camera_rotation)
    return LiveSource(camera, Microphone(settings.microphone))


def checked_source(settings: Settings) -> LiveSource:
    """As `unchecked_source`, but one error names every device that is plainly missing."""
    source, troubles = unchecked_source(settings), []
    try:
        check_camera_allowed()
        if not candidates(settings.camera):
            open_camera(None).release()  # Not every camera is listed.
    except DeviceError as error:
        troubles.append(str(error))
    try:
        source.microphone.check()
    except DeviceError as error:
        troubles.append(str(error))
    if troubles:
        raise DeviceError(" ".join(troubles))
    return source
