"""An attempt with a phrase: the right person, saying the right words, with their own lips."""

import math
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace

from streamauth.core.arrays import Arrays
from streamauth.core.chunks import Batch
from streamauth.core.reasons import Reason
from streamauth.core.results import Result
from streamauth.engine.decision import main_trouble
from streamauth.engine.engine import Engine
from streamauth.engine.reading import Reading
from streamauth.liveness.delay import Delay
from streamauth.liveness.signs import Signs, signs_of_life
from streamauth.liveness.utterance import Utterance
from streamauth.liveness.words import WordChecker

PAUSE_S = 0.6
"""After the phrase. It outlasts the camera's delay, and shows that no more words follow."""
_FINISHED_S, _LEAST_WORD_S, _HEAR_EVERY_S = 3.0, 0.18, 1.0


class Challenge:
    """Run it until it has a result, or call `conclude` when there are no more batches or the time is up.

    The words may be listened for many times. The face is judged once, when they have been heard.
    """

    def __init__(
        self,
        engine: Engine,
        checker: WordChecker,
        words: Sequence[str],
        delay: Delay,
        lips_of: Callable[[str], Arrays | None],
    ) -> None:
        """`lips_of` gives a person's own lip model, if they have one."""
        self._lips_of = lips_of
        self._engine, self._checker, self._words, self._delay = engine, checker, words, delay
        engine.frontend.in_blocks = False  # A recording may end with the last word.
        self._utterance, self._due_s, self._heard_s = Utterance(), math.inf, -math.inf
        self.result: Result | None = None
        self.signs: Signs | None = None
        self.hearings = 0
        """How often this person's words were checked. Until the first time, nobody could have been accepted."""
        self._least_s = _LEAST_WORD_S * len(words)

    @property
    def has_heard_speech(self) -> bool:
        return self._utterance.speech_s > _LEAST_WORD_S

    def push(self, batch: Batch) -> Generator[Reading, None, Result | None]:
        for moment, scene in self._engine.frontend.push(batch):
            # The lips will prove movement, and more finely. The reading goes first, so a hearing does not hold it up.
            yield self._engine.step(moment, replace(scene, has_moved=True))
            self._utterance.add(moment, scene)
            if scene.is_afresh and self.has_heard_speech:
                self._end(Reason.WRONG_WORDS if self.hearings else Reason.FACE_CHANGED)
            elif scene.is_afresh:
                self._utterance = Utterance()
            else:
                self._listen(moment.time_s)
            if self.result is not None:
                break
        return self.result

    def conclude(self) -> Result:
        if self.result is None and self.has_heard_speech:
            self._hear(math.inf)
        return self._end(Reason.WRONG_WORDS if self.has_heard_speech else None) if self.result is None else self.result

    def _listen(self, now_s: float) -> None:
        """In each pause, and every so often besides: others' talk leaves no pause, and a faint voice is all pause."""
        utterance, quiet_s = self._utterance, now_s - self._utterance.last_speech_s
        if quiet_s > _FINISHED_S:
            if self.hearings and utterance.own_speech_s(self._delay.seconds) >= self._least_s:
                self.conclude()
        elif self.has_heard_speech:
            is_new_pause = quiet_s >= PAUSE_S and utterance.last_speech_s > self._heard_s - PAUSE_S
            self._due_s = min(self._due_s, now_s if is_new_pause else now_s + _HEAR_EVERY_S)
            if now_s >= self._due_s:
                self._due_s, self._heard_s = math.inf, now_s
                self._hear(now_s)

    def _hear(self, now_s: float) -> None:
        heard = self._utterance.heard(self._checker, self._words, self._delay.seconds)
        # A cough is no attempt, and nor is talk nearby while the lips are still.
        self.hearings += heard is not None or self._utterance.own_speech_s(self._delay.seconds) > self._least_s / 2
        if heard is None:
            return
        if now_s < heard.until_s + PAUSE_S:
            self._due_s = heard.until_s + PAUSE_S
            return
        person = self._engine.result(spoken_s := heard.speech.span_s[1]).person
        own_model = None if person is None else self._lips_of(person)
        self.signs = signs_of_life(self._utterance, heard.speech, self._delay, own_model)
        objection = self.signs.objection
        if objection is Reason.UNCLEAR:
            objection = main_trouble(self._engine.history.picture) or objection
        self._end(objection, spoken_s)

    def _end(self, objection: Reason | None, spoken_s: float = math.inf) -> Result:
        """Whoever matched as the phrase ended, at `spoken_s`, passes unless there is an objection."""
        found = self._engine.result(math.inf if objection else spoken_s)
        self.result = replace(found.vetoed(objection), liveness_checked=True)
        return self.result
