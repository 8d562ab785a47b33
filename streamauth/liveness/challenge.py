"""An attempt with a phrase: the right person, saying the right words, with their own lips."""

import math
from collections.abc import Generator, Sequence
from dataclasses import replace

from streamauth.core.assets import model
from streamauth.core.chunks import Batch
from streamauth.core.reasons import Reason
from streamauth.core.results import Result
from streamauth.engine.decision import main_trouble
from streamauth.engine.engine import Engine
from streamauth.engine.reading import Reading
from streamauth.liveness.lips import LEAST_AGREEMENT, agreement, offsets_around, spoken_span_s
from streamauth.liveness.utterance import Utterance
from streamauth.liveness.words import Phone, WordChecker

_PAUSE_S, _FINISHED_S, _LEAST_WORD_S = 0.7, 2.5, 0.18
_MOST_HEARINGS = 3  # A pause may come in the middle of the phrase, but each hearing is also a chance for a replay.
_MOST_UNSEEN_S = 0.35


class Challenge:
    """Run it until it has a result, or call `conclude` when there are no more batches or the time is up."""

    def __init__(self, engine: Engine, checker: WordChecker, words: Sequence[str], camera_delay_s: float = 0) -> None:
        self._engine, self._checker, self._words, self._delay_s = engine, checker, words, camera_delay_s
        engine.frontend.in_blocks = False  # A recording may end with the last word.
        self._utterance, self._heard_until_s = Utterance(), -math.inf
        self.result: Result | None = None
        self.hearings = 0
        """How often the words were checked. Until the first time, nobody could have been accepted."""

    @property
    def has_heard_speech(self) -> bool:
        return self._utterance.speech_s > _LEAST_WORD_S

    def push(self, batch: Batch) -> Generator[Reading, None, Result | None]:
        for moment, scene in self._engine.frontend.push(batch):
            reading = self._engine.step(moment, scene)
            self._utterance.add(moment, scene)
            quiet_s = moment.time_s - self._utterance.last_speech_s
            if scene.is_afresh and self.has_heard_speech:
                self._end(Reason.WRONG_WORDS if self.hearings else Reason.FACE_CHANGED)
            elif scene.is_afresh:
                self._utterance = Utterance()
            elif self.hearings and quiet_s > _FINISHED_S:
                self._end(Reason.WRONG_WORDS)
            elif quiet_s > _PAUSE_S:
                self._hear()
            yield reading
            if self.result is not None:
                break
        return self.result

    def conclude(self) -> Result:
        if self.result is None:
            self._hear()
        if self.result is None:
            return self._end(Reason.WRONG_WORDS if self.hearings else None)
        return self.result

    def _hear(self) -> None:
        utterance = self._utterance
        if utterance.speech_s < _LEAST_WORD_S * len(self._words) or utterance.last_speech_s == self._heard_until_s:
            return
        self._heard_until_s = utterance.last_speech_s
        self.hearings += 1
        if phones := self._checker.check(utterance.sound(), self._words):
            phones = utterance.on_clock(phones)
            self._end(self._objection(phones), spoken_span_s(phones)[1])
        elif self.hearings >= _MOST_HEARINGS:
            self._end(Reason.WRONG_WORDS)

    def _objection(self, phones: list[Phone]) -> Reason | None:
        """Why the right words, said at these times, are no proof of a live person."""
        utterance, span_s = self._utterance, spoken_span_s(phones)
        if utterance.had_second_face(*span_s):
            return Reason.TWO_FACES
        if utterance.longest_unseen_s(*span_s) > _MOST_UNSEEN_S:
            return main_trouble(self._engine.history.picture) or Reason.UNCLEAR
        best = agreement(utterance.lips, phones, model("lips"), offsets_around(self._delay_s)).max()
        return None if best >= LEAST_AGREEMENT else Reason.LIPS

    def _end(self, objection: Reason | None, spoken_s: float = math.inf) -> Result:
        """Whoever matched as the phrase ended, at `spoken_s`, passes unless there is an objection."""
        found = self._engine.result(math.inf if objection else spoken_s)
        self.result = replace(found.vetoed(objection), liveness_checked=True)
        return self.result
