"""Fits the voice stream's background mixture, the nuisance directions that it damps, and its cohort."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from streamauth.arrays import Array, Arrays, unit
from streamauth.assets import as_bytes
from streamauth.features.linear import with_bias
from streamauth.features.speech import SpeechAnalyser
from streamauth.features.voiceprint import cepstral_vectors
from streamauth.fitting.learning import class_means, fit_mixture
from streamauth.fitting.sounds import SpeechMixer
from streamauth.scoring.discriminant import memberships
from streamauth.streams.voice_space import SPACES, VoiceSpace

_COMPONENTS, _NUISANCES, _COHORT = 128, 160, 280


def _background(pieces: list[tuple[Array, Array]]) -> Arrays:
    """The mixture, behind a rotation that makes diagonal components fit. The widest directions come first."""
    vectors = np.vstack([cepstral_vectors(bands[None])[0][quality[2:-2] > 0] for bands, quality in pieces])
    rough = fit_mixture(vectors, _COMPONENTS, 50_000)
    within = vectors - rough.means[memberships(vectors, rough.table).argmax(1)]
    variances, directions = np.linalg.eigh(np.cov(within.T))
    whitening = directions / np.sqrt(variances)
    rotation = whitening @ np.linalg.eigh(np.cov((vectors @ whitening).T))[1][:, ::-1]
    mixture = fit_mixture((vectors @ rotation).astype(np.float32), _COMPONENTS)
    return mixture.arrays() | {"rotation": with_bias(rotation.T)}


def fit_voice(mixer: SpeechMixer, rng: np.random.Generator) -> Arrays:
    pieces, voices = [], []
    for voice, length in enumerate(mixer.lengths):
        for n in range(18 if length > 4000 else 6):
            bands = np.log(np.add(*mixer.draw(voice, 350, noisy=n % 3 == 2, tilt=0.5)) + 1e-10).astype(np.float32)
            pieces.append((bands, SpeechAnalyser().grade(bands)))
            voices.append(voice)
    model = _background(pieces[::5])
    space = VoiceSpace(model)
    placed = [(voice, at) for voice, piece in zip(voices, pieces, strict=True) if (at := space.position(*piece))]
    labels = np.unique([voice for voice, _ in placed], return_inverse=True)[1]
    rows = {key: np.array([at[key] for _, at in placed], np.float32) for key in placed[0][1]}
    model |= {f"mean_{key}": values.mean(0) for key, values in rows.items()}
    centred = space.centred(rows)
    means = {key: class_means(centred[key], labels) for key in SPACES}
    within = {key: centred[key] - means[key][labels] for key in SPACES}

    _, sizes, nuisance = randomized_svd(within["shifts"], _NUISANCES, n_iter=3, random_state=0)
    floor = (within["shifts"] ** 2).mean()
    model |= {"nuisance": as_bytes(nuisance), "damping": 1 - 5 * floor / (sizes**2 / len(labels) + 4 * floor)}
    spread = np.cov(within["embedding"].T)
    model["embedding_precision"] = np.linalg.inv(spread / np.diag(spread).mean() + np.eye(len(spread)))

    # Every speaker at their own speed, then others as far as there is room.
    speeds = mixer.speeds[np.unique([voice for voice, _ in placed])]
    chosen = np.argsort((speeds != 1) + rng.random(len(speeds)) / np.bincount(labels))[:_COHORT]
    model |= {f"cohort_{key}": as_bytes(unit(means[key][chosen])) for key in SPACES}
    directions = space.directions(space.cohort)
    for key, probes in (("shifts", "offsets"), ("embedding", "embedding")):
        model[f"size_{key}"] = ((rows[probes][::5] - model[f"mean_{probes}"]) @ directions[key].T).std()
    return {key: value if value.dtype == np.int8 else np.asarray(value, np.float32) for key, value in model.items()}
