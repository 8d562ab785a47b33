"""The microphone callback, and a thread that opens the device again whenever it fails."""

import atexit
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import soxr

from streamauth.capture.channels import Mixer
from streamauth.capture.microphones import chosen_microphone, using_portaudio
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
    resampler: soxr.ResampleStream | None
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

    def _describe(self, sounddevice: Any) -> dict[str, Any]:
        """PortAudio's record of the chosen device."""
        index = None if self._wanted is None else chosen_microphone(self._wanted).index
        try:
            return sounddevice.query_devices(index, "input")
        except (sounddevice.PortAudioError, ValueError) as error:
            raise DeviceError("No microphone was found.") from error

    def check(self) -> None:
        """Raise if it is missing. It may have been plugged in since PortAudio last looked."""
        with suppress(DeviceError), using_portaudio() as sounddevice:
            self._describe(sounddevice)
            return
        with using_portaudio(rescan=True) as sounddevice:
            self._describe(sounddevice)

    def start(self) -> None:
        self._stopping.clear()
        self._due_s = now_s() + _STARTING_S
        self._thread = threading.Thread(target=self._run, name="microphone", daemon=True)
        self._thread.start()
        atexit.register(self.stop)  # A program may end with its source still open.

    def stop(self) -> None:
        atexit.unregister(self.stop)
        self._stopping.set()
        if self._thread:
            self._thread.join(2.0)
        self._drop_resampler()

    def _drop_resampler(self) -> None:
        """soxr prints a page of warnings if one is alive at exit, and the callback lives on in reference cycles."""
        if self._line:
            self._line.resampler = None

    def _run(self) -> None:
        has_failed = False
        while not self._stopping.is_set():
            try:
                with using_portaudio(rescan=has_failed) as sounddevice:
                    try:
                        self._listen(sounddevice)
                    except sounddevice.PortAudioError as error:
                        raise DeviceError(f"The microphone cannot be opened: {error.args[0]}.") from error
            except DeviceError as error:
                self._trouble, has_failed = str(error), True
            self._drop_resampler()
            self._stopping.wait(_RETRY_S)

    def _new_line(self, rate_hz: int) -> tuple[_Line, Callable[[Array, int, Any, Any], None]]:
        """It is read from now on. Its callback is to be given to the stream."""
        ring, mix = Ring(_RING_S * RATE_HZ, np.float32), Mixer()
        line = self._line = _Line(Cursor(ring), soxr.ResampleStream(rate_hz, RATE_HZ, 1, quality="MQ"))

        def callback(samples: Array, _count: int, _stamps: Any, status: Any) -> None:
            # PortAudio's stamps have no fixed origin and may be zero, so arrival on our clock is used.
            time_s, resampler = now_s(), line.resampler
            if resampler is None:
                return
            resampled = resampler.resample_chunk(mix(np.where(np.isfinite(samples), samples, 0)))
            ring.write(resampled, time_s - resampler.delay() / RATE_HZ)
            self._due_s, self._trouble = time_s + _STALLED_S, ""
            self.overruns += bool(status and status.input_overflow)

        return line, callback

    def _listen(self, sounddevice: Any) -> None:
        # The device's own rate, since many refuse 16 kHz, and two channels, since speech may be on either.
        device = self._describe(sounddevice)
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
            line.latency_s, opened_s = float(stream.latency), now_s()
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
