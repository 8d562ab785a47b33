"""From names in the settings to streams, a face detector and a policy."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from streamauth.core.errors import SettingsError
from streamauth.core.home import Home
from streamauth.core.settings import Settings
from streamauth.engine.decision import Policy
from streamauth.engine.pooling import Pool
from streamauth.loading.calibrations import attach_calibrations
from streamauth.loading.cards import Model
from streamauth.loading.library import Library
from streamauth.loading.plugins import load_plugin
from streamauth.loading.selftest import tells_cast_apart
from streamauth.scoring.weights import RULES, FusionRule
from streamauth.streams.base import FaceStream, Stream
from streamauth.streams.face import WholeFace
from streamauth.streams.papers.mouth import Mouth
from streamauth.streams.papers.reliability import PAPER_STREAMS
from streamauth.streams.voice import Voice
from streamauth.vision.detector import Detector

BUILT_IN: dict[str, Callable[[], Stream]] = {"face": WholeFace, "mouth": Mouth, "voice": Voice, **PAPER_STREAMS}
_TYPICAL_ATTEMPT_S = 3.0


@dataclass(frozen=True)
class Pipeline:
    streams: list[Stream]
    detector: Detector | None = None
    """In place of the cascade."""
    models: tuple[str, ...] = ()
    """Every neural model that was found."""


def named_stream(name: str, others: tuple[str, ...] = ()) -> Stream:
    stream = (BUILT_IN.get(name) or load_plugin("stream", name, [*BUILT_IN, *others]))()
    if not isinstance(stream, Stream) or stream.name != name:
        raise SettingsError(f"The plugin {name!r} does not make a Stream of that name.")
    return stream


def run_model(model: Model) -> Stream | Detector:
    return load_plugin("runner", "onnx", [])(model)


def chosen_pipeline(settings: Settings, home: Home) -> Pipeline:
    """Installed models join the default streams. With other streams, only those that are named do."""
    models = {model.card.name: model for model in Library(home, settings).models()}
    embedders = tuple(name for name, model in models.items() if model.card.kind != "detector")
    if taken := set(models) & set(BUILT_IN):
        raise SettingsError(f"A model's card is named {min(taken)!r}, as a built-in stream is.")
    is_default = settings.streams is None and settings.preset == "default"
    streams = []
    for name in [*settings.stream_names, *(embedders if is_default else ())]:
        stream = run_model(models[name]) if name in embedders else named_stream(name, embedders)
        assert isinstance(stream, Stream)
        streams.append(stream)
    streams = [stream for stream in streams if settings.match_voice or stream.modality == "face"]
    attach_calibrations(streams, home.calibration)
    for stream in streams:
        if stream.name in embedders:
            _vet(stream, models[stream.name])
    detector = next((run_model(model) for model in models.values() if model.card.kind == "detector"), None)
    assert not isinstance(detector, Stream)
    return Pipeline(streams, detector, tuple(models))


def _vet(stream: Stream, model: Model) -> None:
    """A calibration that rests on a published threshold holds only if the model is fed as its publisher fed it."""
    threshold = model.card.published_threshold
    if stream.calibration is None:
        message = "The model %s has no calibration, so it has no say. See 'streamauth calibrate'."
        logging.getLogger("streamauth").warning(message, stream.name)
    elif threshold is not None and isinstance(stream, FaceStream) and not tells_cast_apart(stream, threshold):
        raise SettingsError(
            f"The model {stream.name} failed its self-test: it does not tell the simulated faces apart. Check its "
            f"card's channels, mean, deviation and threshold, or delete {model.path} and run "
            "'streamauth models forget'."
        )


def check_reachable(streams: Sequence[Stream], policy: Policy, people: int) -> None:
    """Refuse calibrations whose caps would never let anyone in."""
    face, voice = Pool(streams).limits.tolist()
    most, needed = face + voice * policy.match_voice, policy.threshold(people) + policy.penalty(_TYPICAL_ATTEMPT_S)
    if face and (voice or not policy.match_voice) and most < needed:
        raise SettingsError(
            f"Nobody could get in: the calibration caps the evidence at {most:.1f}, and an accept takes {needed:.1f}. "
            "A cap is the log of the number of impostor trials, so calibrate on more people and probes."
        )


def chosen_policy(settings: Settings, endless: bool = False) -> Policy:
    rule = RULES.get(settings.fusion) or load_plugin("fusion", settings.fusion, list(RULES))
    if not isinstance(rule, FusionRule):
        raise SettingsError(f"The plugin {settings.fusion!r} is not a FusionRule.")
    longest_s = settings.attempt_s if endless else math.inf
    return Policy(
        settings.false_accept_rate, rule, settings.memory_s, settings.cover_s, longest_s, settings.match_voice
    )
