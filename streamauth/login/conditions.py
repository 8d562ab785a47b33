"""What was in front of the devices during an attempt, whoever it may have been. No score reaches it."""

import math
from collections import Counter

from streamauth.core.reasons import Reason
from streamauth.login.prompt import Prompt

_LEAST_LOOK_S, _LEFT_S = 0.5, 2.5


class Conditions:
    def __init__(self) -> None:
        self._first_s = self._last_s = math.nan
        self._seen_s = -math.inf
        self._troubles = Counter[Reason | None]()

    def add(self, prompt: Prompt, hears: bool) -> None:
        scene = prompt.scene
        self._first_s, self._last_s = scene.time_s if math.isnan(self._first_s) else self._first_s, scene.time_s
        self._troubles[scene.picture_trouble or (scene.sound_trouble if hears else None) or prompt.condition] += 1
        if scene.landmarks is not None:
            self._seen_s = scene.time_s

    @property
    def seconds(self) -> float:
        return 0.0 if math.isnan(self._first_s) else self._last_s - self._first_s

    def is_deserted(self, patience_s: float, waited_s: float) -> bool:
        """Whether nobody has come within `patience_s`, of which `waited_s` went before the first frame, or has left."""
        if math.isinf(self._seen_s):
            return self.seconds >= max(patience_s - waited_s, _LEAST_LOOK_S)
        return self._last_s - self._seen_s > max(patience_s, _LEFT_S)

    @property
    def trouble(self) -> Reason | None:
        """What spoilt most of the attempt, if anything did."""
        if self._troubles[None] >= self._troubles.total() / 2:
            return None
        return next(reason for reason, _ in self._troubles.most_common() if reason)
