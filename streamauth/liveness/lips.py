"""Do the lips move as this speech would move them?"""

from typing import NamedTuple

import numpy as np

from streamauth.audio.spectrum import mel_power
from streamauth.core.arrays import Array, Arrays
from streamauth.core.assets import model
from streamauth.liveness.acoustics import BANDS, STEP_S, STRIDE, log_posteriors, phones_of, spectra_of
from streamauth.liveness.dictionary import PHONES
from streamauth.liveness.lip_model import moments
from streamauth.liveness.mouth_motion import DOWN, LOWER_LIP, MouthTrack, band_passed, smoothed

LEAST_AGREEMENT = 0.44
LEAST_MOTION_PX = 0.06
"""What is left of a moving photo is less, but could correlate by chance once it is scaled up."""
_SHAPES = (
    "P B M",  # closed
    "F V",  # lip to teeth
    "UW W OW AO UH OY",  # rounded
    "R ER",
    "AA AE AH AY AW EH AO EY",  # open
    "AA AE AY AW",  # wide open
    "IY IH EY Y EH AE",  # spread
    "S Z T D",  # teeth together
    "SH CH JH ZH",
    "N TH DH L",
    "K G NG HH",
    "SIL",
)
_HAS_SHAPE = np.array([[phone in shape.split() for shape in _SHAPES] for phone in ("SIL", *PHONES)], np.float32)
_BAND_EDGES, _LAGS, _MARGIN = [1, 6, 13, 22, 30], (-3, 0, 3), 50
_EMPHASIS = np.array([1.6, 1.3, 0.7], np.float32)
_USUAL_S = 1.65


class Speech(NamedTuple):
    """What was said, in steps of 20 ms."""

    times_s: Array
    phones: Array
    """(steps, phones + 1): the probability of silence, and of each phone."""
    spectra: Array
    """`STRIDE` for each step."""

    @property
    def span_s(self) -> tuple[float, float]:
        spoken_s = self.times_s[self.phones[:, 0] < 0.5]
        return float(spoken_s[0]), float(spoken_s[-1]) + STEP_S

    @property
    def spoken_s(self) -> float:
        """How long it lasts, without its pauses."""
        return STEP_S * int((self.phones[:, 0] < 0.5).sum())


def free_speech(sound: Array) -> Speech:
    """Of words that are not known, timed from the start of the sound."""
    phones = phones_of(log_posteriors(spectra := spectra_of(sound), model("acoustics")))
    return Speech(np.arange(len(phones)) * STEP_S, phones, spectra)


def _shapes(speech: Speech, times_s: Array) -> Array:
    """The shapes of the phones and the loudness in four bands: at each time, and a little before and after it."""
    powers = np.add.reduceat(mel_power(speech.spectra, BANDS), _BAND_EDGES, axis=1)[::STRIDE, :-1]
    loudness = np.log(powers / np.percentile(powers[speech.phones[:, 0] < 0.5], 80, axis=0) + 0.1) / 6
    columns = np.column_stack([speech.phones @ _HAS_SHAPE, loudness]).T
    shapes = band_passed(
        np.column_stack([np.interp(times_s, speech.times_s, column) for column in columns]), 0.9
    ).astype(np.float32)
    return np.hstack([np.roll(shapes, -lag, 0) for lag in _LAGS])


class Pairing(NamedTuple):
    positions: Array
    """(times, rows, columns, 3), from a second before the speech to a second after it."""
    shapes: Array
    """Over the speech alone."""
    spoken_s: float

    def steps(self, delays_s: Array) -> Array:
        """(delays, times): where the speech lies among the positions, if the picture lags it by so much."""
        return _MARGIN + np.arange(len(self.shapes)) + np.round(delays_s / STEP_S).astype(int)[:, None]

    @property
    def features(self) -> Array:
        """The positions a step before and after, flat, in units that do not depend on how widely this person moves."""
        sizes = np.sqrt(np.square(self.positions).mean((0, 1, 2)))
        sizes[: DOWN + 1] = np.sqrt(np.square(sizes[: DOWN + 1]).mean())
        flat = (self.positions * (_EMPHASIS / (sizes + 1e-6))).reshape(len(self.positions), -1)
        return np.hstack([np.roll(flat, 1, 0), np.roll(flat, -1, 0)])

    def moments(self, delay_s: float) -> Arrays:
        return moments(self.features[self.steps(np.array([delay_s]))[0]], self.shapes)


def paired(track: MouthTrack, speech: Speech) -> Pairing:
    start_s, end_s = speech.span_s
    times_s = np.arange(start_s - 0.2 - _MARGIN * STEP_S, end_s + 0.1 + _MARGIN * STEP_S, STEP_S)
    return Pairing(track.positions(times_s), _shapes(speech, times_s)[_MARGIN:-_MARGIN], speech.spoken_s)


def agreement(pairing: Pairing, fitted: Arrays, delays_s: Array) -> Array:
    """Per delay of the picture, the mean of the canonical correlations in Fisher's units.

    The worst half of the speech counts extra, since dubbed video of a similar sentence fits in part. Chance agrees
    less with longer speech, so that is scaled up.
    """
    steps = pairing.steps(delays_s)
    seen, wanted = (pairing.features @ fitted["mouth"])[steps], pairing.shapes @ fitted["shapes"]

    def within(part: slice) -> Array:
        x, y = seen[:, part], wanted[part]
        sizes = np.sqrt(np.einsum("dtk,dtk->dk", x, x)) * np.linalg.norm(y, axis=0)
        correlations = np.einsum("dtk,tk->dk", x, y) / (sizes + 1e-9)
        return np.arctanh(correlations.clip(-0.95, 0.95)) @ fitted["weights"]

    half = len(wanted) // 2
    worst = np.min([within(slice(start, start + half)) for start in (0, half // 2, half)], axis=0)
    mixed = 0.45 * within(slice(None)) + 0.55 * worst
    has_moved = pairing.positions[LOWER_LIP].mean((1, 2))[steps].std(1) >= LEAST_MOTION_PX
    return mixed * min(pairing.spoken_s / _USUAL_S, 2.25) ** 0.5 * has_moved


def lips_moving(track: MouthTrack, times_s: Array) -> Array:
    """Whether they move as in speech around each of these times, which are a step apart."""
    pace = smoothed(np.abs(np.gradient(track.positions(times_s)[LOWER_LIP].mean((1, 2)))), 6)
    is_moving = pace > max(0.25 * pace.max(), LEAST_MOTION_PX / 6)
    return smoothed(is_moving.astype(np.float32), 8) > 0.1
