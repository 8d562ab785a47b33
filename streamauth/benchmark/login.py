"""The wait from the end of the phrase to the verdict of a whole login, in real time."""

from contextlib import closing, suppress

import numpy as np

from streamauth.capture.played import Player
from streamauth.capture.recording import Recording, read_sound
from streamauth.core.arrays import RATE_HZ
from streamauth.core.cast import CAST_PHRASE, clip_path
from streamauth.core.clock import now_s
from streamauth.core.errors import DeviceError
from streamauth.engine.loop import finish
from streamauth.login.login import Login
from streamauth.site.site import Site


def _phrase_end_s() -> float:
    """The clip is synthetic, and all but silent around its phrase."""
    loudness = np.abs(read_sound(clip_path("login")))
    return float(np.flatnonzero(loudness > loudness.max() / 30)[-1]) / RATE_HZ


class TimedLogin:
    """Simulated A logs in without giving a name, as at a kiosk, through the capture threads and into the audit log."""

    def __init__(self, site: Site) -> None:
        self._end_s = _phrase_end_s()
        self._login = Login(site, phrases=lambda: CAST_PHRASE, devices=lambda: self._player.source)
        self._login.warm_up()

    def wait_ms(self) -> float | None:
        """None if they were refused, since a refusal may skip some of the work."""
        self._player = Player([Recording(clip_path("login"))])
        # If the clip ends with no verdict, that looks like a failed device.
        with suppress(DeviceError), closing(self._login.batches()) as batches:
            if finish(self._login.steps(batches, None)):
                return 1000 * (now_s() - self._player.clock_s(self._end_s))
        return None
