"""What was in front of the devices during an attempt, whoever it may have been. No score reaches it."""

from __future__ import annotations

import math
from collections import Counter
from statistics import median
from typing import TYPE_CHECKING

from streamauth.core.reasons import Reason

if TYPE_CHECKING:
    from streamauth.engine.frontend import Scene

_LEAST_LOOK_S, _LEFT_S, _METER_EVERY_S = 0.5, 2.5, 0.5
DIM_LEVEL, NOISY_DB = 50, 12
"""The grey level of a face, and how far speech stands above its pauses, under which they are blamed for a refusal."""


class Conditions:
    def __init__(self) -> None:
        self._first_s = self._last_s = math.nan
        self._seen_s = self._metered_s = -math.inf
        self._picture, self._sound = Counter[Reason | None](), Counter[Reason | None]()
        self._greys, self._levels_db = list[float](), list[float]()

    def add(self, scene: Scene) -> None:
        self._first_s, self._last_s = scene.time_s if math.isnan(self._first_s) else self._first_s, scene.time_s
        self._picture[scene.picture_trouble] += 1
        self._sound[scene.sound_trouble] += 1
        if not scene.sound_trouble:
            self._levels_db.append(scene.level_db)
        if scene.landmarks is not None and scene.picture:
            self._seen_s = scene.time_s
            if scene.time_s - self._metered_s > _METER_EVERY_S:
                self._metered_s, points = scene.time_s, scene.landmarks.clip(0).astype(int)
                (left, top), (right, bottom) = points.min(0), points.max(0)
                face = scene.picture.pixels[top:bottom:4, left:right:4]
                self._greys.append(float(face.mean()) if face.size else 255)

    @property
    def seconds(self) -> float:
        return 0.0 if math.isnan(self._first_s) else self._last_s - self._first_s

    def is_deserted(self, patience_s: float, waited_s: float) -> bool:
        """Whether nobody has come within `patience_s`, of which `waited_s` went before the first frame, or has left."""
        if math.isinf(self._seen_s):
            return self.seconds >= max(patience_s - waited_s, _LEAST_LOOK_S)
        return self._last_s - self._seen_s > max(patience_s, _LEFT_S)

    def trouble(self, hears: bool) -> Reason | None:
        """What spoilt most of the attempt, if anything did."""
        for met in (self._picture, self._sound)[: 1 + hears]:
            if met[None] < met.total() / 2:
                return next(reason for reason, _ in met.most_common() if reason)
        return None

    @property
    def is_dim(self) -> bool:
        return bool(self._greys) and median(self._greys) < DIM_LEVEL

    @property
    def is_noisy(self) -> bool:
        """Loud throughout, with little between the loudest tenth and the quietest."""
        levels_db, tenth = sorted(self._levels_db), len(self._levels_db) // 10
        return tenth > 0 and levels_db[tenth] > max(levels_db[-tenth] - NOISY_DB, -50)
