"""From names in the settings to streams and a policy."""

import math
from collections.abc import Callable

from streamauth.engine.policy import Policy
from streamauth.errors import SettingsError
from streamauth.home import Home
from streamauth.runtime.calibrations import attach_calibrations
from streamauth.runtime.plugins import load_plugin
from streamauth.scoring.weights import RULES, FusionRule
from streamauth.settings import Settings
from streamauth.streams.base import Stream
from streamauth.streams.face import WholeFace
from streamauth.streams.mouth import Mouth
from streamauth.streams.voice import Voice

BUILT_IN: dict[str, Callable[[], Stream]] = {"face": WholeFace, "mouth": Mouth, "voice": Voice}


def _stream(name: str) -> Stream:
    stream = (BUILT_IN.get(name) or load_plugin("stream", name, list(BUILT_IN)))()
    if not isinstance(stream, Stream) or stream.name != name:
        raise SettingsError(f"The plugin {name!r} does not make a Stream of that name.")
    return stream


def chosen_streams(settings: Settings, home: Home) -> list[Stream]:
    streams = [_stream(name) for name in settings.stream_names]
    attach_calibrations(streams, home.calibration)
    return streams


def chosen_policy(settings: Settings, endless: bool = False) -> Policy:
    rule = RULES.get(settings.fusion) or load_plugin("fusion", settings.fusion, list(RULES))
    if not isinstance(rule, FusionRule):
        raise SettingsError(f"The plugin {settings.fusion!r} is not a FusionRule.")
    longest_s = settings.attempt_s if endless else math.inf
    return Policy(settings.false_accept_rate, rule, settings.memory_s, settings.cover_s, longest_s)
