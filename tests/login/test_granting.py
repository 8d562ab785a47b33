"""What happens during an attempt, and must keep it from being granted."""

from dataclasses import replace

import pytest
from support import A, B, fail, log_in, scripted

from streamauth import Login, Reason
from streamauth.capture.recording import Recording
from streamauth.core import clock
from streamauth.core.cast import CAST_PHRASE, clip_path
from streamauth.core.chunks import Batch


@pytest.fixture
def suspend(monkeypatch):
    slept_s = [0]
    monkeypatch.setattr(clock, "suspended_s", lambda: slept_s[0])
    return lambda: slept_s.__setitem__(0, slept_s[0] + 1)


def once(action):
    """A callback that acts the first time that it is called."""
    waiting = [action]
    return lambda *_: waiting and waiting.pop()()


@pytest.mark.parametrize("gap_s", [3, 3600])
def test_a_break_in_time_after_the_phrase_is_refused(site, gap_s):
    def batches(gap_s):
        yield from (batch for batch in Recording(clip_path("login")) if batch.now_s < 5.9)
        yield from [Batch(5.9 + gap_s)] * bool(gap_s)

    assert log_in(Login(site, lambda: CAST_PHRASE, lambda: batches(0)))
    assert log_in(Login(site, lambda: CAST_PHRASE, lambda: batches(gap_s))).reason is Reason.INTERRUPTED


def test_the_shortest_suspend_refuses_and_costs_no_attempt(site, suspend):
    fail(site, times=4)
    assert scripted(site).run(A, once(suspend)).reason is Reason.INTERRUPTED
    assert log_in(scripted(site))


def test_a_suspend_after_the_last_frame_is_refused(site, suspend):
    last_s = log_in(scripted(site)).seconds
    assert not scripted(site).run(A, lambda prompt: prompt.scene.time_s >= last_s and suspend())


def change_hands(fleet, how):
    people = fleet().store.people
    other = replace(people.enrolment(people.records(B)[0]), name=A)
    if how != "replaced":
        fleet().remove(A)
    if how != "removed":
        people.save(other, next(iter(people.records(A)), None))


@pytest.mark.parametrize(("how", "name"), [("replaced", A), ("given away", None), ("removed", None)])
def test_an_enrolment_that_changes_during_a_login_lets_nobody_in(fleet, how, name):
    assert scripted(fleet()).run(name, once(lambda: change_hands(fleet, how))).reason is Reason.UNKNOWN


def test_nor_does_it_match(fleet):
    assert not fleet().verify(A, clip_path("visit"), watch=once(lambda: change_hands(fleet, "replaced")))
