"""Plays recordings one after another, at a chosen pace."""

import time
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import replace

from streamauth.capture.recording import Recording
from streamauth.core.chunks import Batch
from streamauth.core.clock import now_s

_MOST_LATE_S = 0.25  # After a longer pause it goes on from there, and does not rush to catch up.


class Replay:
    def __init__(self, recordings: Iterable[Recording], speed: float, start_s: float = 0.0) -> None:
        """A `speed` of 1 is real time, and 0 does not wait at all. Its clock begins at `start_s`."""
        self._recordings, self._speed, self._start_s = recordings, speed, start_s
        self.due_s = 0.0
        """When, on the capture clock, the latest batch was due."""
        self.overruns = 0
        """A replay drops nothing."""

    def age_s(self, time_s: float) -> float:
        """How long ago the latest batch, which holds that time, was due."""
        return now_s() - self.due_s

    def __iter__(self) -> Generator[Batch, None, None]:
        origin_s, start_s = now_s(), self._start_s
        for recording in self._recordings:
            with closing(iter(recording)) as batches:
                for batch in batches:
                    played_s = start_s + batch.now_s - self._start_s
                    self.due_s = origin_s + played_s / self._speed if self._speed else now_s()
                    if (wait_s := self.due_s - now_s()) > 0:
                        time.sleep(wait_s)
                    elif wait_s < -_MOST_LATE_S:
                        origin_s, self.due_s = origin_s - wait_s, self.due_s - wait_s
                    pictures = [replace(picture, time_s=start_s + picture.time_s) for picture in batch.pictures]
                    sounds = [replace(sound, start_s=start_s + sound.start_s) for sound in batch.sounds]
                    yield Batch(start_s + batch.now_s, pictures, sounds)
            start_s += recording.length_s
