"""The microphone callback, and a thread that opens the device again whenever it fails."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import soxr

from streamauth.capture.channels import Mixer
from streamauth.capture.devices import choose, microphones, portaudio, rescan_microphones
from streamauth.capture.ring import Cursor, Ring
from streamauth.core.arrays import RATE_HZ, Array
from streamauth.core.chunks import Sound
from streamauth.core.clock import now_s
from streamauth.core.errors import DeviceError

BLOCKS_HZ = 50
_RING_S, _STALLED_S, _STARTING_S, _RETRY_S = 2, 1.0, 1.8, 0.5
_STOPPED = "The microphone has stopped delivering sound. It may be unplugged."


@dataclass
class _Line:
    """One opening of the device."""

    cursor: Cursor
    latency_s: float = 0.0
    end_s: float = np.inf


class Microphone:
    def __init__(self, wanted: str | int | None = None) -> None:
        self._wanted = wanted
        self._line: _Line | None = None
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None
        self._trouble = ""
        self._due_s = 0.0
        self.overruns = 0
        """How often sound was lost, in the driver or in the ring."""

    def describe(self) -> dict[str, Any]:
        """PortAudio's record of the chosen device."""
        sounddevice = portaudio()
        index = None if self._wanted is None else choose("microphone", self._wanted, microphones()).index
        try:
            return sounddevice.query_devices(index, "input")
        except (sounddevice.PortAudioError, ValueError) as error:
            raise DeviceError("No microphone was found.") from error

    def check(self) -> None:
        """Raise if it is missing. It may have been plugged in since PortAudio last looked."""
        try:
            self.describe()
        except DeviceError:
            rescan_microphones()
            self.describe()

    def start(self) -> None:
        self._stopping.clear()
        self._due_s = now_s() + _STARTING_S
        self._thread = threading.Thread(target=self._run, name="microphone", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread:
            self._thread.join(2.0)

    def _run(self) -> None:
        try:
            sounddevice = portaudio()
        except DeviceError as error:
            self._trouble = str(error)
            return
        while not self._stopping.is_set():
            try:
                self._listen(sounddevice)
            except DeviceError as error:
                self._trouble = str(error)
            except sounddevice.PortAudioError as error:
                self._trouble = f"The microphone cannot be opened: {error.args[0]}."
            if not self._stopping.wait(_RETRY_S):
                rescan_microphones()

    def _new_line(self, rate_hz: int) -> tuple[_Line, Callable[[Array, int, Any, Any], None]]:
        ring, mix = Ring(_RING_S * RATE_HZ, np.float32), Mixer()
        resampler = soxr.ResampleStream(rate_hz, RATE_HZ, 1, quality="MQ")

        def callback(samples: Array, _count: int, _stamps: Any, status: Any) -> None:
            # PortAudio's stamps have no fixed origin and may be zero, so arrival on our clock is used.
            time_s = now_s()
            resampled = resampler.resample_chunk(mix(np.where(np.isfinite(samples), samples, 0)))
            ring.write(resampled, time_s - resampler.delay() / RATE_HZ)
            self._due_s, self._trouble = time_s + _STALLED_S, ""
            self.overruns += bool(status and status.input_overflow)

        return _Line(Cursor(ring)), callback

    def _listen(self, sounddevice: Any) -> None:
        # The device's own rate, since many refuse 16 kHz, and two channels, since speech may be on either.
        device = self.describe()
        rate_hz, channels = round(device["default_samplerate"]), min(device["max_input_channels"], 2)
        line, callback = self._new_line(rate_hz)
        with sounddevice.InputStream(
            device=device["index"],
            samplerate=rate_hz,
            channels=channels,
            dtype="float32",
            blocksize=rate_hz // BLOCKS_HZ,
            latency="low",
            callback=callback,
        ) as stream:
            line.latency_s, self._line, opened_s = float(stream.latency), line, now_s()
            while not self._stopping.wait(0.2):
                if not stream.active or now_s() > max(self._due_s, opened_s + 2 * _STARTING_S):
                    raise DeviceError(_STOPPED)

    def read(self, origin_s: float) -> list[Sound]:
        line = self._line
        if line is None:
            return []
        lost_before = line.cursor.overruns
        samples, times_s = line.cursor.read()
        self.overruns += line.cursor.overruns > lost_before
        if not len(samples):
            return []
        # Arrival is only ever late, so an early stamp is believed at once and a late one slowly. That follows the
        # drift between the device's clock and ours without its jitter.
        arrived_s = times_s.item(-1) - line.latency_s
        late_s = arrived_s - (line.end_s + len(samples) / RATE_HZ)
        line.end_s = arrived_s - (0.97 * late_s if 0 < late_s < 0.25 else 0)
        return [Sound(line.end_s - len(samples) / RATE_HZ - origin_s, samples)]

    @property
    def fault(self) -> str:
        return self._trouble or (_STOPPED if now_s() > self._due_s else "")
