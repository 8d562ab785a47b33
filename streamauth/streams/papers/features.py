"""The reliability paper's feature streams (its section 2), from live moments or from an enrolment sample."""

from typing import Literal

import numpy as np

from streamauth.audio.spectrum import cepstra, mel_power
from streamauth.audio.speech import SoundFrames
from streamauth.core.arrays import Array
from streamauth.core.assets import model
from streamauth.streams.papers.normalising import Gaussianiser
from streamauth.streams.sample import Sample
from streamauth.vision.mouth import COEFFICIENTS, mouth_features

Kind = Literal["audio", "video", "video-raw", "joined"]
KINDS: tuple[Kind, ...] = ("audio", "video", "video-raw", "joined")
_FILTERS, _CEPSTRA = 24, 23
_AUDIO_WINDOW, _VIDEO_WINDOW = 300, 75  # Three seconds of each.
_STALE_FRAMES = 10


def paper_cepstra(sound: SoundFrames) -> Array:
    """23 MFCCs from 24 filters, without C0, of the frames that hold speech."""
    return cepstra(np.log(mel_power(sound.spectra[sound.is_speech], _FILTERS)), _CEPSTRA)


class PaperFeatures:
    def __init__(self, kind: Kind) -> None:
        self._kind = kind
        self._audio, self._video = Gaussianiser(_CEPSTRA, _AUDIO_WINDOW), Gaussianiser(COEFFICIENTS, _VIDEO_WINDOW)
        self._held, self._held_age = np.zeros((1, COEFFICIENTS), np.float32), _STALE_FRAMES

    def __call__(self, sound: SoundFrames | None, mouths: list[Array], places: Array | None = None) -> Array:
        """New feature rows. `places` says at which frame of `sound` each mouth was seen (default: the first)."""
        video = np.empty((0, COEFFICIENTS), np.float32)
        if self._kind != "audio" and mouths:
            video = np.array([mouth_features(mouth, model("mouth")) for mouth in mouths])
            video = video if self._kind == "video-raw" else self._video(video)
        if self._kind in ("video", "video-raw"):
            return video
        audio = self._audio(paper_cepstra(sound)) if sound else np.empty((0, _CEPSTRA), np.float32)
        if self._kind == "audio":
            return audio
        # The paper has one rate for both. Here each frame of speech is joined to the latest mouth, if that is recent.
        places = np.append(-self._held_age, np.zeros(len(video), int) if places is None else places)
        video, spoken = np.vstack([self._held, video]), np.flatnonzero(sound.is_speech if sound else [])
        latest = np.searchsorted(places, spoken, "right") - 1
        self._held, self._held_age = video[-1:], (len(sound.is_speech) if sound else 0) - places[-1]
        return np.hstack([audio, video[latest]])[spoken - places[latest] < _STALE_FRAMES]


def sample_features(kind: Kind, sample: Sample) -> Array:
    sound = sample.sound if kind in ("audio", "joined") else None
    return PaperFeatures(kind)(sound, list(sample.mouths), sample.mouth_places)
