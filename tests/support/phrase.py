"""Simulated A saying the cast's phrase, to be changed and checked."""

from functools import cache

from streamauth_assets.training.clips import Clip

from streamauth.capture.recording import Recording, read_sound
from streamauth.core.cast import CAST_PHRASE, clip_path
from streamauth.verification.claims import prompted
from support import RATE, A

LOGIN = clip_path("login")
SPEECH = read_sound(LOGIN)[3 * RATE : 7 * RATE]


@cache
def pictures(name):
    return [picture.pixels for picture in Recording(clip_path(name)).pictures() if 2.99 < picture.time_s < 7.1]


def speaker(time_s, name="login"):
    return pictures(name)[min(max(round(time_s * 30), 0), 119)]


def check(site, draw, speech=SPEECH, prompt=CAST_PHRASE):
    return prompted(site, Clip(speech, draw, 30), site.engine(A), prompt)
