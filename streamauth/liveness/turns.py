"""An attempt without speech: the right person, turning their head as they are told from moment to moment."""

import math
import secrets
from collections import deque
from collections.abc import Generator, Sequence
from dataclasses import replace
from statistics import median
from typing import Literal, NamedTuple

from streamauth.core.chunks import Batch
from streamauth.core.reasons import Reason
from streamauth.core.results import Result
from streamauth.engine.engine import Engine
from streamauth.engine.frontend import Scene
from streamauth.engine.reading import Reading
from streamauth.liveness.head_pose import yaw_of

Cue = Literal["ahead", "left", "right"]
TURNS, LENGTH_S = 5, 20.0
TURNED, AHEAD = 0.2, 0.1
"""In the units of `yaw_of`, from where the head first rested."""
_REST_S, _LEAST_REACTION_S, _MOST_REACTION_S, _LAST_LOOK_S = 0.5, 0.15, 3.0, 0.8
_PAUSES_S, _MOST_UNSEEN_S, _MOST_ACCOMPANIED_S, _SMOOTHED_FRAMES = (0.3, 0.9), 0.6, 0.5, 3


class Turn(NamedTuple):
    side: Cue
    pause_s: float
    """How long the head must face the camera before this one is asked for."""


def random_turns() -> list[Turn]:
    chance = secrets.SystemRandom()
    return [Turn("left" if chance.getrandbits(1) else "right", chance.uniform(*_PAUSES_S)) for _ in range(TURNS)]


class TurnCheck:
    """Follows a head through the turns. Each is made known only once the one before is over."""

    def __init__(self, turns: Sequence[Turn]) -> None:
        self._turns, self.cue, self.done = turns, "ahead", 0
        self.has_begun = False
        """Whether the head has turned at all, rightly or not, since a turn was first asked for."""
        self._recent, self._resting = deque[float](maxlen=_SMOOTHED_FRAMES), list[float]()
        self._rest: float | None = None
        self._seen_s = self._alone_s = self._cued_s = self._ahead_s = math.nan

    def add(self, scene: Scene) -> Reason | None:
        """`MATCH` once all the turns were made, another reason once they cannot be, and None until then."""
        time_s, is_asking = scene.time_s, self._rest is not None
        if scene.picture_trouble is not Reason.TWO_FACES or not is_asking:
            self._alone_s = time_s
        elif time_s - self._alone_s > _MOST_ACCOMPANIED_S:
            return Reason.TWO_FACES
        if is_asking and (scene.is_afresh or time_s - self._seen_s > _MOST_UNSEEN_S):
            return Reason.FACE_CHANGED
        if scene.landmarks is None:
            return None
        self._seen_s = time_s
        self._recent.append(yaw_of(scene.landmarks))
        if self._rest is None:
            self._settle(time_s, median(self._recent), scene)
            return None
        yaw = median(self._recent) - self._rest
        return self._face_camera(time_s, yaw) if self.cue == "ahead" else self._turn(time_s, yaw)

    def _settle(self, time_s: float, yaw: float, scene: Scene) -> None:
        if scene.is_afresh or scene.picture_trouble or not self._resting or abs(yaw - self._resting[0]) > AHEAD:
            self._resting, self._ahead_s = [], time_s
        self._resting.append(yaw)
        if time_s - self._ahead_s >= _REST_S:
            self._rest = median(self._resting)

    def _face_camera(self, time_s: float, yaw: float) -> Reason | None:
        if abs(yaw) > AHEAD:
            was_back, is_turned = not math.isnan(self._ahead_s), abs(yaw) >= TURNED
            is_across = self.done > 0 and (yaw > 0) != (self._turns[self.done - 1].side == "left")
            if is_turned and self.done > 0 and (was_back or is_across):
                return Reason.WRONG_TURNS  # Or a head that swings to and fro would meet every cue.
            self._ahead_s = time_s if was_back else math.nan
            return None
        self._ahead_s = time_s if math.isnan(self._ahead_s) else self._ahead_s
        if self.done == len(self._turns):
            return Reason.MATCH if time_s - self._ahead_s >= _LAST_LOOK_S else None
        if time_s - self._ahead_s >= self._turns[self.done].pause_s:
            self.cue, self._cued_s = self._turns[self.done].side, time_s
        return None

    def _turn(self, time_s: float, yaw: float) -> Reason | None:
        if abs(yaw) < TURNED:
            is_late = time_s - self._cued_s > _MOST_REACTION_S
            return (Reason.WRONG_TURNS if self.has_begun else Reason.NO_TURNS) if is_late else None
        self.has_begun = True
        if (yaw > 0) != (self.cue == "left") or time_s - self._cued_s < _LEAST_REACTION_S:
            return Reason.WRONG_TURNS
        self.cue, self.done, self._ahead_s = "ahead", self.done + 1, math.nan
        return None


class TurnChallenge:
    """Run it until it has a result, or call `conclude` when there are no more batches or the time is up."""

    def __init__(self, engine: Engine, turns: Sequence[Turn]) -> None:
        self._engine, self.check = engine, TurnCheck(turns)
        engine.frontend.in_blocks = False  # Every frame is then tracked.
        self.result: Result | None = None

    @property
    def hearings(self) -> int:
        """As for a phrase, zero while nobody could have been accepted."""
        return int(self.check.has_begun)

    @property
    def has_heard_speech(self) -> bool:
        """The turns stand in for it."""
        return self.check.has_begun

    def push(self, batch: Batch) -> Generator[Reading, None, Result | None]:
        for reading in self._engine.push(batch):
            if reason := self.check.add(reading.scene):
                self._end(None if reason is Reason.MATCH else reason, reading.time_s)
            yield reading
            if self.result is not None:
                break
        return self.result

    def conclude(self) -> Result:
        if self.result is None:
            return self._end(Reason.WRONG_TURNS if self.check.has_begun else Reason.NO_TURNS)
        return self.result

    def _end(self, objection: Reason | None, at_s: float = math.inf) -> Result:
        self.result = replace(self._engine.result(at_s).vetoed(objection), liveness_checked=True)
        return self.result
