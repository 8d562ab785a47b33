"""The voice stream: an adapted mixture on cepstra, and a small network that holds up better in noise."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from streamauth.arrays import RATE_HZ, Array, Arrays
from streamauth.assets import fingerprint, model
from streamauth.features.linear import affine, with_bias
from streamauth.features.moment import Moment
from streamauth.features.sample import Sample
from streamauth.features.speech import SpeechAnalyser
from streamauth.features.voiceprint import SIZE, STRIDE, SpeechWindows
from streamauth.scoring.discriminant import memberships, shift_scores
from streamauth.simulation.acoustics import band_limited, lobby
from streamauth.streams.base import Frames, Reader, Scorer, Stream
from streamauth.streams.voice_space import EMBEDDING, SPACES, VECTORS, WEIGHTS, VoiceSpace

_SHARES = {"shifts": 0.67, "embedding": 0.33}
_COVERED = 12  # The first decorrelated cepstra say which sound is being spoken.


class Voice(Stream):
    name = "voice"
    modality = "voice"
    delay_s = 0.1

    def __init__(self) -> None:
        self.version = "1-" + fingerprint("speech", "voice-network", "voice")
        self._space = VoiceSpace(model("voice"))

    def reader(self) -> Reader:
        spoken = SpeechWindows()

        def read(moment: Moment) -> Frames | None:
            if moment.sound is None:
                return None
            windows, quality = spoken(moment.sound.log_bands, moment.sound.quality)
            return self._space.frames(windows, quality) if len(windows) else None

        return read

    def enroll(self, sample: Sample) -> Arrays | None:
        clean = self._space.position(sample.sound.log_bands, sample.sound.quality)
        if clean is None:
            return None
        # The same speech in made-up lobbies, and over a narrow band, shows how this voice sounds there.
        rng = np.random.default_rng(0)
        pieces = np.array_split(sample.speech, max(len(sample.speech) // (3 * RATE_HZ), 1))
        noisy = np.concatenate([np.add(*lobby(piece, rng)) for piece in pieces + pieces])
        centred = [self._space.centred(clean)]
        for samples in (noisy, band_limited(sample.speech, 50, 3800)):
            sound = SpeechAnalyser()(samples.astype(np.float32))
            centred.append(self._space.centred(self._space.position(sound.log_bands, sound.quality) or clean))
        mix = np.array([[1, 0.5, 0.15]], np.float32)
        return self._space.directions({space: mix @ np.array([each[space] for each in centred]) for space in SPACES})

    @cached_property
    def _cohort(self) -> Arrays:
        return self._space.directions(self._space.cohort)

    def scorer(self, templates: Sequence[Arrays]) -> Scorer:
        mixture, background = self._space.mixture, self._space.background
        shifts, embedding = (
            np.vstack([template[space] for template in (*templates, self._cohort)], dtype=np.float32)
            * np.float32(_SHARES[space] / background[f"size_{space}"])
            for space in SPACES
        )
        table = with_bias(embedding, -embedding @ background["mean_embedding"] - shifts @ background["mean_offsets"])
        shifts = np.ascontiguousarray(shifts.reshape(len(shifts), -1, SIZE).transpose(1, 0, 2))
        spreads = mixture.spreads / self._space.offset_scales[:, None]

        def score(features: Array) -> Array:
            vectors = np.ascontiguousarray(features[:, VECTORS]).reshape(-1, STRIDE, SIZE)
            shares = memberships(vectors.reshape(-1, SIZE), mixture.table).reshape(len(features), STRIDE, -1)
            shares *= features[:, WEIGHTS, None]
            found = shift_scores(vectors, shares, mixture.means, spreads, shifts)
            return found + affine(np.ascontiguousarray(features[:, EMBEDDING]), table)

        # Everyone's means lie close to the background's, so one coverage serves for all.
        means = mixture.means[None, :, :_COVERED]
        return Scorer(score, means, 2.0, mixture.weights[None], cohort=len(self._cohort["shifts"]))
