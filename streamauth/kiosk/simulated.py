"""A lobby of the simulated cast, for a kiosk with no devices."""

from collections.abc import Iterator
from itertools import cycle
from os import PathLike

from streamauth.capture.recording import Recording
from streamauth.capture.replay import Replay
from streamauth.core.cast import CAST, CAST_PHRASE, CAST_PIN, clip_path
from streamauth.enrolment.recording import enroll
from streamauth.login.login import Login
from streamauth.login.pins import hashed
from streamauth.site.site import Site

_VISITS = (("login", CAST_PHRASE), ("intruder", CAST_PHRASE), ("login", "8 0 3 3 6 4"))
"""Simulated A, then a stranger who says the phrase, then a replay of A under another phrase."""


def simulated_login(folder: str | PathLike[str], speed: float = 1.0) -> Login:
    """`folder` is a temporary home, so none of the site's settings, people or commands is within reach."""
    site, asked = Site(folder, camera_delay_s=0.0, kiosk_name="simulated"), [CAST_PHRASE]
    for name, clip in CAST.items():
        enroll(site, name, [clip_path(clip)])
    # It is shown on the screen, so it need not be hard to guess.
    site.store.credentials.change(next(iter(CAST)), "set PIN", pin_hash=hashed(CAST_PIN))

    def recordings() -> Iterator[Recording]:
        for clip, asked[0] in cycle(_VISITS):
            yield from (Recording(clip_path(name)) for name in ("empty", clip, "empty"))

    return Login(site, phrases=lambda: asked[0], devices=lambda: Replay(recordings(), speed))
