"""The voice stream: two adapted mixtures on cepstra, and a small network that holds up better in noise."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from streamauth.audio.ambience import SIZE, RecentSound, ambience
from streamauth.audio.augmentation import band_limited, lobby
from streamauth.audio.speech import SoundFrames, SpeechAnalyser
from streamauth.audio.voiceprint import FRAME_S, STRIDE, SpeechWindows, Spoken
from streamauth.core.arrays import RATE_HZ, Array, Arrays
from streamauth.core.assets import fingerprint, model
from streamauth.numerics.linear import Layer, with_bias
from streamauth.streams.base import Frames, Reader, Scorer, Stream
from streamauth.streams.moment import Moment
from streamauth.streams.sample import Sample
from streamauth.streams.voice_spaces import EmbeddingSpace, MixtureSpace, Space, quantised

_SHARES = {"coarse": 0.25, "fine": 0.25, "embedding": 0.5}
_SAME_PLACE = 1.3
"""Taken off the score where visit and enrolment sound like one place, since there all voices are more alike."""
_BLOCK_FRAMES = 20  # Windows overlap, and the templates are read once for all of a block.
_PLACES, _PLACE_FRAMES = 4, 2000


def speech_windows() -> SpeechWindows:
    return SpeechWindows(model("voice-network")["usual"])


def _spoken(sound: SoundFrames) -> Spoken | None:
    return speech_windows()(sound.log_bands, sound.quality)


class Voice(Stream):
    name = "voice"
    modality = "voice"
    takes_blocks = True
    delay_s = 0.3  # Half a window, and the mean wait for a block.

    def __init__(self) -> None:
        self.version = "2-" + fingerprint("speech", "voice-network", "voice")
        self._coarse = MixtureSpace("coarse", model("voice"))
        self._spaces: list[Space] = [self._coarse, MixtureSpace("fine", model("voice")), EmbeddingSpace(model("voice"))]

    def reader(self) -> Reader:
        windows, recent, readers = speech_windows(), RecentSound(), [space.reader() for space in self._spaces]

        waiting: list[SoundFrames] = []

        def read(moment: Moment) -> Frames | None:
            if moment.sound is None:
                return None
            waiting.append(moment.sound)
            if sum(len(sound.quality) for sound in waiting) < _BLOCK_FRAMES:
                return None
            log_bands, quality = (
                np.concatenate([getattr(s, key) for s in waiting]) for key in ("log_bands", "quality")
            )
            waiting.clear()
            recent.add(log_bands)
            if not (spoken := windows(log_bands, quality)):
                return None
            place = ambience(recent.log_bands, model("voice"))[None].repeat(len(spoken.chosen), 0)
            features = np.concatenate([*(read_space(spoken) for read_space in readers), place], axis=1)
            return Frames(features, np.sqrt(spoken.quality.sum(1) / STRIDE), FRAME_S)

        return read

    def enroll(self, sample: Sample) -> Arrays | None:
        if not (clean := _spoken(sample.sound)):
            return None
        # The same speech in made-up lobbies, and over a narrow band, shows how this voice sounds there.
        rng = np.random.default_rng(0)
        pieces = np.array_split(sample.speech, max(len(sample.speech) // (3 * RATE_HZ), 1))
        noisy = np.concatenate([np.add(*lobby(piece, rng)) for piece in pieces + pieces])
        narrow = band_limited(sample.speech, 50, 3800)
        versions = [clean, *(_spoken(SpeechAnalyser()(sound.astype(np.float32))) or clean for sound in (noisy, narrow))]
        mix = np.array([[1, 0.3, 0.12]], np.float32)
        made = self._templates(lambda space: mix @ space.centred(np.array([space.position(v) for v in versions])))
        bands = sample.sound.log_bands  # Additions may come from other places.
        stretches = np.array_split(bands, min(max(len(bands) // _PLACE_FRAMES, 1), _PLACES))
        return made | {"places": np.resize([ambience(each, model("voice")) for each in stretches], (_PLACES, SIZE))}

    def _templates(self, centred: Callable[[Space], Array]) -> Arrays:
        """With a row per person."""
        made = {}
        for space in self._spaces:
            made[space.name], made[f"{space.name}_scale"] = quantised(space.directions(centred(space)))
        return made

    @cached_property
    def _cohort(self) -> Arrays:
        return self._templates(lambda space: space.cohort)

    def invent(self, like: Arrays, count: int, rng: np.random.Generator) -> Iterator[Arrays]:
        for start in range(0, count, 50):
            mixes = rng.standard_normal((min(count - start, 50), len(self._coarse.cohort)), np.float32)
            made = self._templates(lambda space, mixes=mixes: mixes @ space.cohort)  # type: ignore[misc]
            yield from (like | {key: rows[n : n + 1] for key, rows in made.items()} for n in range(len(mixes)))

    def scorer(self, templates: Sequence[Arrays]) -> Scorer:
        everyone = {key: np.concatenate([each[key] for each in (*templates, self._cohort)]) for key in self._cohort}
        scorers = [s.scorer(everyone[s.name], everyone[f"{s.name}_scale"] * _SHARES[s.name]) for s in self._spaces]
        edges = np.cumsum([0, *(space.width for space in self._spaces)]).tolist()
        places = Layer(with_bias(np.stack([template["places"] for template in templates], 1).reshape(-1, SIZE)))

        def score(features: Array) -> Array:
            coarse, fine, embedding = (part(features[:, edges[n] : edges[n + 1]]) for n, part in enumerate(scorers))
            alike = places(features[:, -SIZE:].copy()).reshape(len(features), _PLACES, -1).max(1, initial=0)
            scores = coarse + fine + embedding
            scores[:, : alike.shape[1]] -= _SAME_PLACE * alike
            return scores

        return Scorer(score, cohort=len(self._coarse.cohort))
