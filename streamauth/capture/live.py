"""A camera and a microphone as one source."""

from collections.abc import Generator
from contextlib import ExitStack
from functools import partial

from streamauth.capture.camera import Camera
from streamauth.capture.devices import cameras, open_camera
from streamauth.capture.microphone import Microphone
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
            while True:
                self.camera.wait(_WAIT_S)
                time_s = now_s() - self.origin_s
                pictures, sounds = self.camera.read(self.origin_s), self.microphone.read(self.origin_s)
                yield Batch(time_s, pictures, sounds, f"{self.camera.fault} {self.microphone.fault}".strip())


def checked_source(settings: Settings) -> LiveSource:
    """The devices that the settings name. One error names every device that is plainly missing."""
    troubles = []
    try:
        if settings.camera is not None or not cameras():
            open_camera(settings.camera).release()
    except DeviceError as error:
        troubles.append(str(error))
    try:
        Microphone(settings.microphone).check()
    except DeviceError as error:
        troubles.append(str(error))
    if troubles:
        raise DeviceError(" ".join(troubles))
    camera = Camera(partial(open_camera, settings.camera), settings.camera_rotation)
    return LiveSource(camera, Microphone(settings.microphone))
