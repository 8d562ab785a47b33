"""When a challenge listens, and how it ends. The engine, the words and the face are stand-ins."""

import math
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from streamauth import Reason, Result
from streamauth.engine.frontend import Scene
from streamauth.liveness import challenge
from streamauth.liveness.challenge import PAUSE_S, Challenge
from streamauth.liveness.delay import Delay
from streamauth.liveness.signs import Signs

ALIVE = Signs(False, 0, 1, 0.1, True, 9)


class Door:
    """Someone speaks during `talk_s`, and the phrase is whole at `phrase_s`. A batch is just its time."""

    def __init__(self, monkeypatch, talk_s=(1, 3), phrase_s=3.0, signs=ALIVE, afresh_s=None, is_own=True):
        self.now_s, self.utterances, self.heard_s, self.judged_s, self.matched_at = 0, 0, [], [], []
        self.lips_of = []
        self._talk_s, self._phrase_s, self._is_own = talk_s, phrase_s, is_own
        monkeypatch.setattr(challenge, "Utterance", self._utterance)
        monkeypatch.setattr(challenge, "signs_of_life", lambda *_: self.judged_s.append(self.now_s) or signs)

        def moments(time_s):
            yield (
                SimpleNamespace(time_s=time_s),
                Scene(time_s, None, None, -20, True, None, None, "", False, time_s == afresh_s),
            )

        self.frontend = SimpleNamespace(push=moments, in_blocks=True)
        self.history = SimpleNamespace(picture=Counter({None: 9, Reason.TOO_DARK: 2}))
        self.challenge = Challenge(self, None, ["word"] * 6, Delay(), lambda person: self.lips_of.append(person))

    def _utterance(self):
        self.utterances += 1
        self.speech_s, self.last_speech_s = 0, -math.inf
        return self

    def add(self, moment, _):
        self.now_s = moment.time_s
        if self._talk_s[0] < self.now_s <= self._talk_s[1]:
            self.speech_s, self.last_speech_s = self.speech_s + 0.125, self.now_s

    def own_speech_s(self, _):
        return self.speech_s * self._is_own

    def heard(self, *_):
        self.heard_s.append(self.now_s)
        found = SimpleNamespace(speech=SimpleNamespace(span_s=(1, self._phrase_s)), until_s=self._phrase_s)
        return found if self.now_s >= self._phrase_s else None

    def step(self, *_):
        return "reading"

    def result(self, at_s):
        self.matched_at.append(at_s)
        is_match = at_s < math.inf
        return Result(
            is_match, "Ada" if is_match else None, 9, 7, self.now_s, Reason.MATCH if is_match else Reason.UNSURE
        )

    def run(self, length_s=10):
        for time_s in np.arange(0, length_s, 0.125):
            assert list(self.challenge.push(time_s)) == ["reading"]
            if self.challenge.result is not None:
                break
        return self.challenge.conclude()


@pytest.fixture
def door(monkeypatch):
    return lambda **given: Door(monkeypatch, **given)


@pytest.mark.parametrize("talk_s", [(1, 3), (0, 10)])
def test_it_ends_soon_after_the_phrase_even_if_others_talk_on(door, talk_s):
    at = door(talk_s=talk_s)
    result = at.run()
    assert (result.person, result.liveness_checked, at.challenge.signs, at.lips_of) == ("Ada", True, ALIVE, ["Ada"])
    assert set(at.matched_at) == {3}
    assert at.judged_s == [pytest.approx(3 + PAUSE_S + 0.06, abs=0.06)]
    assert at.challenge.hearings == len(at.heard_s) <= 4
    assert at.frontend.in_blocks is False


def test_a_faint_voice_is_heard_though_little_of_it_counts_as_speech(door):
    at = door(talk_s=(1, 1.375))
    assert (at.run().accepted, at.judged_s[0] < 4.5) == (True, True)


def test_a_recording_may_end_with_the_last_word(door):
    assert door().run(3.1).accepted


@pytest.mark.parametrize(
    ("signs", "reason"),
    [(ALIVE._replace(agreement=0), Reason.LIPS), (ALIVE._replace(longest_unseen_s=1), Reason.TOO_DARK)],
)
def test_the_face_gets_one_chance(door, signs, reason):
    at = door(talk_s=(1, 9), signs=signs)
    assert (at.run().reason, len(at.judged_s), at.challenge.result.accepted) == (reason, 1, False)
    assert at.matched_at[-1] == math.inf  # So the score is that of a refusal.


@pytest.mark.parametrize(("is_own", "seconds"), [(True, 6.125), (False, 9.875)])
def test_wrong_words_end_it_early_only_if_they_were_this_person_s(door, is_own, seconds):
    at = door(phrase_s=99, is_own=is_own)
    result = at.run()
    assert (result.accepted, result.reason, result.seconds, at.judged_s) == (False, Reason.WRONG_WORDS, seconds, [])
    assert (len(at.heard_s) <= 6, at.challenge.hearings > 0) == (True, is_own)


def test_the_right_words_count_as_an_attempt_whoever_said_them(door):
    at = door(is_own=False, signs=ALIVE._replace(agreement=0))
    assert (at.run().reason, at.challenge.hearings > 0) == (Reason.LIPS, True)


@pytest.mark.parametrize(
    ("talk_s", "reason", "hearings"),
    [((1, 1.125), Reason.UNSURE, 0), ((1, 1.5), Reason.WRONG_WORDS, 0), ((1, 1.625), Reason.WRONG_WORDS, 1)],
)
def test_nobody_passes_without_the_words(door, talk_s, reason, hearings):
    at = door(talk_s=talk_s, phrase_s=99)
    result = at.run()
    assert (result.accepted, result.reason, result.seconds) == (False, reason, 9.875)
    assert bool(at.challenge.hearings) == hearings


@pytest.mark.parametrize(
    ("afresh_s", "reason", "utterances"),
    [(0.5, Reason.MATCH, 2), (1.5, Reason.FACE_CHANGED, 1), (3.5, Reason.WRONG_WORDS, 1)],
)
def test_another_face_starts_afresh_before_speech_and_fails_after_it(door, afresh_s, reason, utterances):
    at = door(afresh_s=afresh_s)
    assert (at.run().reason, at.utterances) == (reason, utterances)


def test_the_first_pause_is_listened_in_and_little_else(door):
    at = door(talk_s=(1, 1.5), phrase_s=1.5)
    assert (at.run().accepted, at.heard_s) == (True, [2.125])


def test_the_rest_of_a_batch_cannot_overturn_a_refusal(door):
    at = door(afresh_s=1.5)
    moments = at.frontend.push
    at.frontend.push = lambda times_s: (moment for time_s in times_s for moment in moments(time_s))
    assert len(list(at.challenge.push(np.arange(0, 10, 0.125)))) == 13
    assert at.challenge.conclude().reason is Reason.FACE_CHANGED
