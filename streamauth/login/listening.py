"""The part of a login that happens at the devices: the prompt, its deadline, and breaks in time."""

import math
from collections.abc import Generator
from typing import Protocol

from streamauth.core.chunks import Batch
from streamauth.core.reasons import MISMATCHES, Reason
from streamauth.core.results import Result
from streamauth.engine.loop import Limits, Source, run
from streamauth.engine.reading import Reading
from streamauth.liveness.advice import Adviser
from streamauth.login.prompt import Prompt
from streamauth.login.refusals import Start, refusal

_DEVICES_START_S, _FAULT_S, _BREAK_S, _OVERTIME_S = 4.0, 0.5, 2.0, 1.0
_CAN_BE_SPOILT = {*MISMATCHES, Reason.UNSURE, Reason.AMBIGUOUS, Reason.WRONG_WORDS, Reason.LIPS}


class AnyChallenge(Protocol):
    result: Result | None

    @property
    def has_heard_speech(self) -> bool: ...

    def push(self, batch: Batch) -> Generator[Reading, None, Result | None]: ...

    def conclude(self) -> Result: ...


class Listener:
    def __init__(self, challenge: AnyChallenge, phrase: str, length_s: float, start: Start) -> None:
        self._challenge, self._phrase, self._length_s, self._start = challenge, phrase, length_s, start
        self._deadline_s = self._last_s = math.nan
        self._adviser = Adviser()

    def listen(self, source: Source) -> Generator[Prompt, None, Result]:
        """The phrase is shown, and its time starts, only once both devices deliver.

        A refusal under a poor condition names that, whichever check failed.
        """
        result = yield from run(source, self, Limits(self._length_s, _DEVICES_START_S, _FAULT_S))
        result = self._challenge.conclude() if result is None else result
        return result.vetoed(self._adviser.main) if result.reason in _CAN_BE_SPOILT else result

    def push(self, batch: Batch) -> Generator[Prompt, None, Result | None]:
        if math.isnan(self._deadline_s):
            self._deadline_s = batch.now_s + self._length_s
        # Not every system reports a suspend, and a virtual machine is not told of a pause.
        is_broken = self._challenge.has_heard_speech and batch.now_s - self._last_s > _BREAK_S
        if self._start.is_before_suspend or is_broken or batch.now_s > self._deadline_s + _OVERTIME_S:
            return refusal(Reason.INTERRUPTED)
        self._last_s = batch.now_s
        for reading in self._challenge.push(batch):
            self._adviser.add(reading.scene)
            left_s = max(self._deadline_s - reading.time_s, 0)
            yield Prompt(self._phrase, left_s, reading.scene, self._adviser.advice)
        return self._challenge.result
