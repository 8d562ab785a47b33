"""Whether light, distance or noise is spoiling an attempt. It sees scenes alone, so it says nothing of who is there."""

from collections import Counter, deque

import numpy as np

from streamauth.core.reasons import Reason
from streamauth.engine.frontend import Scene
from streamauth.vision.geometry import Framing, eye_distance_px, pose_of

DARKEST, LEAST_EYE_DISTANCE_PX = 30, 28
LOUDEST_DB, QUIETEST_DB, LEAST_OVER_NOISE_DB = -5.0, -48.0, 11.0
_RECENT_S, _LEAST_HEARD_S, _EVERY_S = 2.5, 0.5, 0.25
_FACE = Framing(12, 7.0, 2.0)


class Adviser:
    def __init__(self) -> None:
        self.advice: Reason | None = None
        """What to mend now."""
        self._given: Counter[Reason | None] = Counter()
        self._levels: deque[tuple[float, float, bool]] = deque()
        self._judged_s = -np.inf

    def add(self, scene: Scene) -> None:
        self._levels.append((scene.time_s, scene.level_db, scene.is_speaking))
        while self._levels[0][0] < scene.time_s - _RECENT_S:
            self._levels.popleft()
        if scene.picture and scene.time_s - self._judged_s >= _EVERY_S:
            self._judged_s, self.advice = scene.time_s, _of_picture(scene) or self._of_sound()
            self._given[self.advice] += scene.is_speaking

    @property
    def main(self) -> Reason | None:
        """The advice that held for a third or more of the time in which there was speech."""
        advised = (reason for reason, count in self._given.most_common() if 0 < self._given.total() <= 3 * count)
        return next(filter(None, advised), None)

    def _of_sound(self) -> Reason | None:
        times_s, levels_db, is_speaking = np.array(self._levels).T
        if is_speaking.mean() * (times_s[-1] - times_s[0]) < _LEAST_HEARD_S:
            return None
        speech_db = np.percentile(levels_db[is_speaking > 0], 90)
        if not QUIETEST_DB <= speech_db <= LOUDEST_DB:
            return Reason.TOO_QUIET if speech_db < QUIETEST_DB else Reason.CLIPPING
        return Reason.TOO_NOISY if speech_db - np.percentile(levels_db, 5) < LEAST_OVER_NOISE_DB else None


def _of_picture(scene: Scene) -> Reason | None:
    if scene.picture is None or scene.landmarks is None:
        return None
    pose = pose_of(scene.landmarks)
    if _FACE.cut(scene.picture.pixels, pose).mean() < DARKEST:
        return Reason.TOO_DARK
    return Reason.TOO_FAR if eye_distance_px(pose) < LEAST_EYE_DISTANCE_PX else None
