"""Do the lips move as these phones would move them? A canonical correlation of mouth motion with mouth shapes."""

from collections.abc import Sequence

import cv2
import numpy as np

from streamauth.core.arrays import Array, Arrays
from streamauth.liveness.words import Phone
from streamauth.vision.face import Face
from streamauth.vision.geometry import CROP, MOUTH_CORNERS, UPPER_LIP, grey

STEP_S = 0.02
LEAST_AGREEMENT = 0.505
MOST_OFFSET_S = 0.06
"""How far the picture may lead or lag the sound. Each further step would give dubbed video another chance."""
_LEAST_MOTION_PX = 0.12
_SHAPES = (
    "P B M",  # closed
    "F V",  # lip to teeth
    "UW W OW AO UH OY R ER",  # rounded
    "AA AE AH AY AW EH AO EY",  # open
    "IY IH EY Y EH AE",  # spread
    "S Z T D SH CH JH ZH N TH DH",  # teeth together
    "SIL",
)
_LAGS_S = (-0.056, 0.004, 0.064)


class LipTrack:
    """How the mouth moves against the rest of the face, so that moving a whole photo counts for nothing."""

    def __init__(self) -> None:
        self.times_s: list[float] = []
        self._pairs: list[tuple[Array, Array, int]] = []
        self._motions: list[list[float]] = []
        self._previous: Array | None = None

    def add(self, time_s: float, face: Face) -> None:
        if self.times_s and time_s - self.times_s[-1] < 0.025:
            return
        # Both frames are cut at one pose, so the tracker's own jitter does not show as motion.
        pictures = (face.picture if self._previous is None else self._previous, face.picture)
        before, after = (grey(CROP.cut_finely(picture, face.pose)) for picture in pictures)
        self._pairs.append((before, after, int(face.crop_landmarks[[*MOUTH_CORNERS, UPPER_LIP], 1].mean())))
        self._previous = face.picture
        self.times_s.append(time_s)

    def positions(self, grid_s: Array) -> Array:
        """(times, 8): the running sums of the motions, with their slow drift taken off."""
        self._motions += [_motion(*pair) for pair in self._pairs]
        self._pairs.clear()
        sums = np.cumsum(self._motions, axis=0)
        return _band_passed(np.column_stack([np.interp(grid_s, self.times_s, column) for column in sums.T]), 0.7)


def _motion(before: Array, after: Array, lip_row: int) -> list[float]:
    """Of the upper lip, lower lip, chin and corners, and the change in the tones between the lips."""
    flow = cv2.calcOpticalFlowFarneback(before[40:, 28:100], after[40:, 28:100], np.empty(0), 0.5, 2, 7, 2, 5, 1.1, 0)
    flow = flow - np.median(flow[2:30, 16:56], axis=(0, 1))
    row = min(max(lip_row, 70), 104)

    def moves(axis: int, top: int, bottom: int, left: int, right: int) -> float:
        return float(flow[row - 40 + top : row - 40 + bottom, 36 + left : 36 + right, axis].mean())

    def tones(crop: Array) -> Array:
        gap = crop[row - 4 : row + 12, 52:76] / (crop[60:110, 40:88].mean() + 1)
        return 5 * np.array([gap.mean(), gap.std(), np.percentile(gap, 10)])

    return [
        *(moves(1, -8, -1, -10, 10), moves(1, 4, 14, -10, 10), moves(1, 16, 32, -12, 12)),
        moves(0, -5, 7, 8, 22) - moves(0, -5, 7, -22, -8),
        moves(1, -4, 8, 12, 22) + moves(1, -4, 8, -22, -12),
        *(tones(after) - tones(before)),
    ]


def _band_passed(rows: Array, finest: float) -> Array:
    """Keeps the pace of syllables. Slower changes would match any speech that starts and ends at the same times."""
    fine, slow = (cv2.GaussianBlur(rows, (1, 0), 0, sigmaY=s, borderType=cv2.BORDER_REPLICATE) for s in (finest, 7))
    return fine - slow


def spoken_span_s(phones: Sequence[Phone]) -> tuple[float, float]:
    spoken = [phone for phone in phones if phone.name != "SIL"]
    return spoken[0].start_s, spoken[-1].end_s


def paired(track: LipTrack, phones: Sequence[Phone], offsets_s: Array) -> tuple[Array, Array]:
    """Over the phrase: the mouth's positions at each offset (offsets, times, 8), and the shapes wanted (times, 21)."""
    start_s, end_s = spoken_span_s(phones)
    margin = 40
    grid_s = np.arange(start_s - 0.2 - margin * STEP_S, end_s + 0.1 + margin * STEP_S, STEP_S)
    inner = np.arange(margin, len(grid_s) - margin)
    names = np.array(["SIL", *(phone.name for phone in phones), "SIL"])
    edges = [*(phone.start_s for phone in phones), phones[-1].end_s]
    said = [names[np.searchsorted(edges, grid_s + lag_s)] for lag_s in _LAGS_S]
    shapes = np.column_stack([np.isin(each, shape.split()) for each in said for shape in _SHAPES]).astype(float)
    steps = np.round(offsets_s / STEP_S).astype(int)
    return track.positions(grid_s)[inner + steps[:, None]], _band_passed(shapes, 1.0)[inner]


def standardised(positions: Array) -> Array:
    return positions / (positions.std(-2, keepdims=True) + 1e-6)


def agreement(track: LipTrack, phones: Sequence[Phone], model: Arrays, offsets_s: Array) -> Array:
    """Per offset by which the picture lags, the mean of the canonical correlations in Fisher's units.

    The worse half of the phrase counts extra, since dubbed video of a similar sentence fits in part.
    """
    if len(track.times_s) < 5:
        return np.zeros(len(offsets_s))
    positions, shapes = paired(track, phones, offsets_s)
    seen, wanted = standardised(positions) @ model["mouth"], shapes @ model["shapes"]

    def within(part: slice) -> Array:
        x, y = seen[:, part], wanted[part]
        correlations = (x * y).sum(1) / (np.linalg.norm(x, axis=1) * np.linalg.norm(y, axis=0) + 1e-9)
        return np.arctanh(correlations.clip(-0.95, 0.95)) @ model["strengths"] / model["strengths"].sum()

    half = len(wanted) // 2
    mixed = 0.6 * within(slice(None)) + 0.4 * np.minimum(within(slice(half)), within(slice(half, None)))
    # What is left of a moving photo is tiny, but could correlate by chance once it is scaled up.
    return mixed * (positions[..., 1].std(1) >= _LEAST_MOTION_PX)


def offsets_around(delay_s: float, reach_s: float = MOST_OFFSET_S) -> Array:
    return delay_s + np.arange(-reach_s, reach_s + STEP_S / 2, STEP_S)
