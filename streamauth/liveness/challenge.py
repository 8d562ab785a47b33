"""An attempt with a phrase: the right person, saying the right words, with their own lips."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

from streamauth.assets import model
from streamauth.chunks import Batch
from streamauth.engine.engine import Engine
from streamauth.engine.reading import Reading
from streamauth.liveness.lips import LEAST_AGREEMENT, agreement, offsets_around, spoken_span_s
from streamauth.liveness.take import Take
from streamauth.liveness.words import WordChecker
from streamauth.reasons import Reason
from streamauth.results import Result
from streamauth.runtime.loop import Source, run

LONGEST_RECORDING_S = 30.0
_PAUSE_S, _FINISHED_S, _LEAST_WORD_S = 0.7, 2.5, 0.18
_MOST_HEARINGS = 3  # A pause may come in the middle of the phrase, but each hearing is also a chance for a replay.
_MOST_UNSEEN_S = 0.35
_STILL_MATCHING_S = 0.4


class Challenge:
    """Push batches until `result` is set, or call `conclude` when there are no more or the time is up."""

    def __init__(self, engine: Engine, checker: WordChecker, words: Sequence[str], camera_delay_s: float = 0) -> None:
        self._engine, self._checker, self._words, self._delay_s = engine, checker, words, camera_delay_s
        engine.senses.in_blocks = False  # A recording may end with the last word.
        self._take = Take()
        self._heard_until_s, self._time_s = -math.inf, 0.0
        self._match: Reading | None = None
        self._shortfall: Reason | None = None
        self.hearings = 0
        """How often the words were checked. Until the first time, nobody could have been accepted."""
        self.result: Result | None = None

    @property
    def has_heard_speech(self) -> bool:
        return self._take.speech_s > _LEAST_WORD_S

    def push(self, batch: Batch) -> Iterator[Reading]:
        for moment, scene in self._engine.senses.push(batch):
            reading, self._time_s = self._engine.step(moment, scene), moment.time_s
            self._take.add(moment, scene)
            self._match = reading if reading.accepted else self._match
            if scene.fault:
                self._match = None
            if scene.is_afresh and self.has_heard_speech:
                self.result = self._refusal(self._shortfall or Reason.FACE_CHANGED)
            elif scene.is_afresh:
                self._take, self._match = Take(), None
            elif self._shortfall and self._time_s - self._take.last_speech_s > _FINISHED_S:
                self.result = self._refusal(self._shortfall)
            elif self._time_s - self._take.last_speech_s > _PAUSE_S:
                self._hear()
            yield reading
            if self.result is not None:
                return

    def conclude(self) -> Result:
        if self.result is None:
            self._hear()
        return self._refusal(self._shortfall or self._engine.why_not()) if self.result is None else self.result

    def _hear(self) -> None:
        take = self._take
        if take.speech_s < _LEAST_WORD_S * len(self._words) or take.last_speech_s == self._heard_until_s:
            return
        self._heard_until_s, self._shortfall = take.last_speech_s, Reason.WRONG_WORDS
        self.hearings += 1
        phones = self._checker.check(take.utterance(), self._words)
        if phones is None:
            self.result = self._refusal(Reason.WRONG_WORDS) if self.hearings >= _MOST_HEARINGS else None
            return
        phones = take.on_clock(phones)
        start_s, end_s = spoken_span_s(phones)
        if take.had_second_face(start_s, end_s):
            self.result = self._refusal(Reason.TWO_FACES)
        elif take.longest_unseen_s(start_s, end_s) > _MOST_UNSEEN_S:
            self.result = self._refusal(self._engine.main_trouble() or Reason.UNCLEAR)
        elif not agreement(take.lips, phones, model("lips"), offsets_around(self._delay_s)).max() >= LEAST_AGREEMENT:
            self.result = self._refusal(Reason.LIPS)
        elif self._match is None or self._match.time_s < end_s - _STILL_MATCHING_S:
            self.result = self._refusal(self._engine.why_not())
        else:
            match = self._match
            self.result = Result(True, match.person, match.score, match.threshold, self._time_s, Reason.MATCH, True)

    def _refusal(self, reason: Reason) -> Result:
        return self._engine.refusal(reason, liveness_checked=True)


def finish(source: Source, challenge: Challenge, watch: Callable[[Reading], None] | None) -> Result:
    with closing(run(source, challenge)) as readings:
        for reading in readings:
            if watch:
                watch(reading)
            if challenge.result is not None or reading.time_s > LONGEST_RECORDING_S:
                break
    return challenge.conclude()
