"""Fits the voice stream's background mixtures, the nuisance directions that it damps, and its cohort."""

import numpy as np
from sklearn.utils.extmath import randomized_svd
from streamauth_assets.training.learning import class_means, fit_mixture
from streamauth_assets.training.sounds import SpeechMixer

from streamauth.audio.ambience import quiet_cepstra
from streamauth.audio.speech import SpeechAnalyser
from streamauth.audio.voiceprint import Spoken
from streamauth.core.arrays import Array, Arrays, prefixed
from streamauth.core.assets import as_bytes
from streamauth.numerics.linear import with_bias
from streamauth.scoring.discriminant import memberships
from streamauth.streams.voice import speech_windows
from streamauth.streams.voice_spaces import EmbeddingSpace, MixtureSpace, Space, columns

_COMPONENTS = {"coarse": 256, "fine": 128}
_NUISANCES, _COHORT = 150, 319  # With one person, a whole number of vector registers.


def _mixture(name: str, pieces: list[Spoken]) -> Arrays:
    """The mixture, behind a rotation that makes diagonal components fit. The widest directions come first."""
    everything = np.vstack([piece.cepstra[piece.quality.ravel() > 0] for piece in pieces])
    vectors = np.ascontiguousarray(everything[:, columns(name)])
    rough = fit_mixture(vectors, 128, 40_000)
    within = vectors - rough.means[memberships(vectors, rough.table).argmax(1)]
    variances, directions = np.linalg.eigh(np.cov(within.T))
    whitening = directions / np.sqrt(variances)
    rotation = np.zeros((everything.shape[1], len(variances)))
    rotation[columns(name)] = whitening @ np.linalg.eigh(np.cov((vectors @ whitening).T))[1][:, ::-1]
    mixture = fit_mixture((everything @ rotation).astype(np.float32), _COMPONENTS[name])
    return mixture.arrays() | {"rotation": with_bias(rotation.T)}


def _complete(space: Space, pieces: list[Spoken], labels: Array, cohort: Array) -> Arrays:
    fitted = space.background
    rows = np.array([space.position(piece) for piece in pieces], np.float32)
    fitted["mean"] = rows.mean(0)
    rows = space.centred(rows)
    means = class_means(rows, labels)
    rows -= means[labels]
    if isinstance(space, MixtureSpace):
        fitted["nuisance"] = as_bytes(randomized_svd(rows, _NUISANCES, n_iter=3, random_state=0)[2])
    else:
        spread = np.cov(rows.T)
        fitted["precision"] = np.linalg.inv(spread / np.diag(spread).mean() + np.eye(len(spread)))
    fitted["cohort"] = as_bytes(means[cohort], 63)
    pulls = np.array([space.pull(piece) for piece in pieces[::4]], np.float32)
    fitted["mean_pull"] = pulls.mean(0)
    fitted["size"] = ((pulls - pulls.mean(0)) @ space.directions(space.cohort).T).std()
    return prefixed(space.name, fitted)


def fit_ambience(mixer: SpeechMixer) -> Arrays:
    sounds = (np.add(*mixer.draw(voice, 400, noisy=n % 3 == 2, tilt=0.7)) for n, voice in enumerate(mixer.voices(3000)))
    rows = np.array([quiet_cepstra(np.log(sound + 1e-10).astype(np.float32)) for sound in sounds])
    return prefixed("ambience", {"mean": rows.mean(0), "spread": rows.std(0)})


def fit_voice(mixer: SpeechMixer, rng: np.random.Generator) -> Arrays:
    pieces, voices = [], []
    for voice, length in enumerate(mixer.lengths):
        for n in range((18 if length > 4000 else 6) // (1 if 0.9 < mixer.speeds[voice] < 1.1 else 3)):
            bands = np.log(np.add(*mixer.draw(voice, 400, noisy=n % 3 == 2, tilt=0.7)) + 1e-10).astype(np.float32)
            spoken = speech_windows()(bands, SpeechAnalyser().grade(bands))
            if spoken and len(spoken.quality) > 10:
                pieces.append(spoken)
                voices.append(voice)
    present, labels = np.unique(voices, return_inverse=True)
    # The cohort is every speaker at their own speed, then others as far as there is room.
    cohort = np.argsort((mixer.speeds[present] != 1) + rng.random(len(present)) / np.bincount(labels))[:_COHORT]
    spaces = [MixtureSpace(name, prefixed(name, _mixture(name, pieces[::5]))) for name in _COMPONENTS]
    model = fit_ambience(mixer)
    for space in (*spaces, EmbeddingSpace({})):
        model |= _complete(space, pieces, labels, cohort)
    return model
