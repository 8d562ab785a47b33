"""Which attempts count, and against whom."""

import math
from contextlib import closing

import pytest
from support import PIN, fail, logged, sql
from support.door import Door, scene

from streamauth import DeviceError, Reason
from streamauth.login.claims import by_number
from streamauth.login.methods import set_number
from streamauth.login.pins import set_pin
from streamauth.login.refusals import Terms
from streamauth.store import phrases
from streamauth.store.counters import Subject, Ticket, raise_count, reserve, settle, wait_of, waits


@pytest.fixture
def door(monkeypatch, clock):
    return Door(monkeypatch, "Ada", "Bob", kiosk_name="lobby")


def counts(door):
    return {(kind, name if kind != "typed" else ""): n for kind, name, n, _ in sql(door.site, "SELECT * FROM counters")}


@pytest.mark.parametrize("claim", [None, "Ada"])
def test_an_attempt_with_no_phrase_is_free_and_tells_nothing_of_the_face(door, claim):
    own, other = (door.look(claim, face, is_tried=False) for face in ("Ada", None))
    assert own == other
    assert (own.reason, own.score, own.seconds, counts(door)) == (Reason.NO_SPEECH, 0, 2, {})
    assert logged(door.site)[-1][1:] == logged(door.site)[-2][1:]
    assert door.events[0] == door.events[1]
    assert door.events[0]["counted"] is False


def test_nor_does_it_tell_that_the_face_is_locked_out_or_clear_a_count(door):
    fail(door.site, name="Ada", times=4)
    door.look("Ada", "Ada", is_tried=False)
    fail(door.site, name="Ada")
    assert door.look(None, "Ada", is_tried=False).reason is Reason.NO_SPEECH
    assert counts(door) == {("look", "Ada"): 5}


def test_it_names_what_spoilt_it(door):
    dark = [scene(0), *(scene(n, picture_trouble=Reason.TOO_DARK) for n in (1, 2))]
    assert door.look(None, is_tried=False, scenes=dark).reason is Reason.TOO_DARK
    assert door.look(None, is_tried=False, scenes=dark[:2]).reason is Reason.NO_SPEECH
    assert door.look(None, is_tried=False, scenes=[scene(0, sound_trouble=Reason.SILENT)]).reason is Reason.SILENT
    assert door.look(None, is_tried=False, reason=Reason.INTERRUPTED).reason is Reason.INTERRUPTED
    assert [entry.cause for entry in logged(door.site, outcome="refused")] == ["light", "words", "device", "other"]


@pytest.mark.parametrize("reason", [None, Reason.WRONG_WORDS, Reason.INTERRUPTED])
def test_a_phrase_that_was_tried_counts(door, reason):
    assert not door.look("Ada", reason=reason)
    assert not door.look(None, reason=reason)
    assert counts(door) == {("look", "Ada"): 1, ("kiosk", "lobby"): 1}


@pytest.mark.parametrize(("frames", "count"), [(1, {}), (2, {("look", "Ada"): 1})])
def test_walking_off_takes_back_only_an_untried_attempt(door, frames, count):
    with closing(door.login.steps([], "Ada")) as steps:
        for _ in range(frames):
            next(steps)
            assert counts(door) == {("look", "Ada"): 1}  # In case the program is killed.
    assert (counts(door), logged(door.site)[-1][3:6]) == (count, ("login", "Ada", "abandoned"))


@pytest.mark.parametrize("is_tried", [False, True])
def test_so_does_pulling_the_plug(door, is_tried):
    def pull():
        raise DeviceError("It is gone.")

    with pytest.raises(DeviceError):
        door.look("Ada", "Ada", is_tried=is_tried, meanwhile=pull)
    assert (sum(counts(door).values()), logged(door.site)[-1].cause) == (is_tried, "device")
    door.look("Ada", "Ada")
    assert [event["event"] for event in door.events] == ["fault", "recovery", "login"]


def test_free_attempts_are_no_way_to_draw_phrases(door, clock, monkeypatch):
    monkeypatch.setattr(phrases, "FREE_PHRASES", 2)
    for _ in range(6):
        door.look(None, is_tried=False)
    assert len(set(door.shown)) == 3
    clock[0] += phrases.REFILL_S - 1
    door.look(None, is_tried=False)
    assert len(set(door.shown)) == 3
    clock[0] += 2
    for _ in range(3):
        door.look(None, is_tried=False)
    assert len(set(door.shown)) == 4
    assert door.look(None, "Ada")
    door.look(None, is_tried=False)
    assert door.shown[-1] not in door.shown[:-1]


def test_with_patience_it_ends_when_nobody_comes_or_they_leave(door):
    face = {"landmarks": "any"}

    def length_s(seen_until_s, **visit):
        scenes = [scene(n / 10, **face if n / 10 < seen_until_s else {}) for n in range(80)]
        return door.look("Ada", terms=Terms(1.4), scenes=scenes, **visit).seconds

    assert 0.5 <= length_s(0, is_tried=False) <= 1.4
    assert length_s(1, is_tried=False) == 3.5
    assert (logged(door.site)[-1].outcome, counts(door)) == ("no_face", {})
    assert length_s(1) == length_s(9, is_tried=False) == 7.9


def test_a_wait_turns_an_attempt_away_before_any_phrase_and_is_an_event(door):
    for _ in range(5):
        door.look("Ada")
    assert [event["event"] for event in door.events] == ["refusal"] * 5 + ["lockout"]
    assert (door.events[0]["claimed"], door.events[0]["counted"]) == ("Ada", True)
    assert door.events[-1] == {"event": "lockout", "of": "look", "person": "Ada", "wait_s": 30}
    assert (door.look("Ada", "Ada").wait_s, len(door.shown)) == (30, 5)
    assert logged(door.site)[-1][4:7] == ("Ada", "wait", "locked")
    assert door.look(None, "Ada").wait_s == 30
    assert counts(door) == {("look", "Ada"): 5, ("kiosk", "lobby"): 1}


def test_a_success_clears_that_persons_counts_and_not_the_kiosks(door):
    set_pin(door.site.store, "Ada", PIN)
    door.login.with_pin("Ada", "000000")
    for claim in ("Ada", "Bob", None):
        door.look(claim)
    assert door.look(None, "Ada").person == "Ada"
    assert counts(door) == {("look", "Bob"): 1, ("kiosk", "lobby"): 1}
    assert door.look("Bob", "Bob")
    assert counts(door) == {("kiosk", "lobby"): 1}


def test_trying_one_number_after_another_is_limited_by_the_kiosk(door):
    set_number(door.site, "Ada", "7")
    answers = [door.look(by_number(door.site.store, n)).for_login() for n in ("007", "1", "2", "3", "4", "7")]
    assert answers[:5] == [answers[0]] * 5
    assert [answer["reason_code"] for answer in answers[4:]] == ["not_recognised", "wait"]
    assert counts(door)["look", "Ada"] == 1
    assert [(e["of"], e["person"]) for e in door.events if e["event"] == "lockout"] == [("kiosk", None)]


def test_a_number_that_nobody_has_lets_nobody_in_and_waits_like_any_other(door):
    for _ in range(5):
        assert not door.look(by_number(door.site.store, "9"), "Ada")
        door.site.store.counters.unlock_kiosk("lobby")
    assert door.look(by_number(door.site.store, "09")).wait_s == 30
    assert door.look(by_number(door.site.store, "7"), reason=Reason.WRONG_WORDS).reason is Reason.WRONG_WORDS
    assert not door.look(by_number(door.site.store, "8")).wait_s


def test_an_events_seconds_are_those_of_its_attempt(door):
    door.look(None, "Ada", scenes=[scene(3600), scene(3603.5)])
    assert door.events[0]["seconds"] == 3.5


def test_the_log_says_whom_a_refused_walk_up_resembled_and_the_event_does_not(door):
    door.look(None, "Ada", reason=Reason.OTHER_VOICE)
    assert logged(door.site, person="Ada")[-1][4:] == ("", "other_voice", "voice", "Ada")
    assert "Ada" not in str(door.events) and "voice" not in str(door.events)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("look", [0, 30, 60, 1920, 3600, 3600, math.inf]),
        ("pin", [0, 30, 60, 1920, 3600, 3600, 86400]),
        ("typed", [0, 30, 60, 1920, 3600, 3600, 86400]),
        ("kiosk", [0, 30, 60, 300, 300, 300, 300]),
    ],
)
def test_the_waits(kind, expected):
    assert [Subject(kind, "").wait_s(failures) for failures in (4, 4.1, 6, 11, 12, 49, 50)] == expected


def test_only_a_kiosks_count_falls_with_time():
    kiosk = Subject("kiosk", "")
    assert [kiosk.remembered(*each) for each in ((4, 600), (4, 9000), (40, 0))] == [2, 0, 10]
    assert Subject("look", "").remembered(40, 9000) == 40


def test_a_wait_runs_from_the_end_of_its_failure_and_a_void_attempt_does_not_restart_it(door, clock):
    fail(door.site, name="Ada", times=4)
    writing = lambda: door.site.store.database.transaction(write=True)  # noqa: E731
    for outcome, left_s in (("failure", {Subject("look", "Ada"): 30}), ("void", {})):
        with writing() as transaction:
            ticket = reserve(transaction, Subject("look", "Ada"))
        clock[0] += 10
        with writing() as transaction:
            settle(transaction, ticket, outcome)
            assert waits(transaction) == left_s
        clock[0] += 30
    assert counts(door) == {("look", "Ada"): 5}


def test_a_failure_counts_even_after_an_unlock_and_nothing_is_given_back_across_an_outage(door):
    subject = Subject("look", "Ada")
    with door.site.store.database.transaction(write=True) as transaction:
        settle(transaction, Ticket(subject, 0, 1), "failure")
        settle(transaction, Ticket(subject, 0, 1, is_offline=True), "void")
    assert counts(door) == {subject: 1}


def test_made_up_names_are_forgotten_in_time_and_looks_are_not(door, clock):
    door.look("Ada")
    door.login.with_pin("nobody", PIN)
    for days, rows in ((89, 5), (2, 5)):
        clock[0] += days * 86400
        door.login.with_pin(f"nobody {days}", PIN)
        assert len(sql(door.site, "SELECT * FROM counters")) == rows
    assert counts(door)["look", "Ada"] == 1


def test_unlocking_clears_that_persons_counts_and_no_namesakes(door):
    set_pin(door.site.store, "Ada", PIN)
    set_number(door.site, "Ada", "7")
    door.login.with_pin("7", "000000", at_keypad=True)
    for kind, name in (("look", "Ada"), ("look", "Bob"), ("kiosk", "Ada")):
        fail(door.site, kind, name)
    door.site.store.counters.unlock("Ada")
    assert counts(door) == {("look", "Bob"): 1, ("kiosk", "Ada"): 1}
    door.site.store.counters.unlock_kiosk("Ada")
    assert counts(door) == {("look", "Bob"): 1}
    assert [entry[3:5] for entry in logged(door.site)[-2:]] == [("unlock", "Ada"), ("unlock kiosk", "Ada")]


def test_a_count_from_elsewhere_only_ever_raises_the_count_and_its_time(door, clock):
    door.site.store.audit.note("now")
    clock[0] += 100
    with door.site.store.database.transaction(write=True) as transaction:
        now_s = transaction.steady_s
        for failures, ago_s, left_s in ((5, 110, 0), (5, 20, 10), (2, 25, 10), (6, 90, 40), (1, -999, 60)):
            raise_count(transaction, subject := Subject("look", "Ada"), failures, now_s - ago_s)
            assert wait_of(transaction, subject) == left_s


def test_every_count_and_grant_is_made_in_a_write_that_an_offline_copy_may_take(door, monkeypatch):
    """Writers take turns from the start. Otherwise parallel attempts could all read the same count."""
    set_pin(door.site.store, "Ada", PIN)
    database, kinds = door.site.store.database, []
    transaction = database.transaction
    monkeypatch.setattr(database, "transaction", lambda **how: kinds.append(how) or transaction(**how))
    assert door.look("Ada", "Ada") and door.login.with_pin("Ada", PIN)
    assert [how for how in kinds if how] == [{"write": True, "at_door": True}] * 4


def test_a_pins_refusal_is_logged_for_whom_it_reached_and_no_typed_text_is(door):
    set_pin(door.site.store, "Ada", PIN)
    for name in ["Ada", "ada", "A\0d\udc80a", *["Ada"] * 2, "Ada", "ada"]:
        door.login.with_pin(name, "000000")
    ada, nobody = ("Ada", "wrong_pin", "wrong_pin"), ("", "wrong_pin", "wrong_pin")
    expected = [ada, nobody, nobody, ada, ada, ("Ada", "wait", "locked"), ("", "wait", "locked")]
    assert [entry[3:7] for entry in logged(door.site, outcome="refused")] == [("PIN", *each) for each in expected]
    assert [event["claimed"] for event in door.events] == [person or None for person, *_ in expected]
    assert door.login.with_pin("Ada", PIN).wait_s == 30


def test_a_phrase_that_was_tried_and_abandoned_never_comes_again(door, monkeypatch):
    monkeypatch.setattr(phrases, "FREE_PHRASES", 0)
    with closing(door.login.steps([], "Ada")) as steps:
        next(steps), next(steps)
    door.look("Ada")
    assert door.shown == ["phrase 0", "phrase 1"]


def test_counts_go_by_the_time_since_the_last_failure_to_the_fraction(door, clock):
    clock[0] += 5000
    fail(door.site, name="Ada", times=5)
    fail(door.site, "kiosk", "lobby", times=2)
    clock[0] += 29.75
    assert fail(door.site, name="Ada") == 0.25
    clock[0] += 120.25
    door.look(None)
    assert counts(door)["kiosk", "lobby"] == 2.5
    door.look(None, "Bob")
    assert counts(door)["kiosk", "lobby"] == 2.5


def test_namesakes_with_one_pin_need_the_exact_name_and_a_right_pin_counts_against_neither(door):
    for name in ("Zoë", "Zoé"):
        set_pin(door.site.store, name, PIN)
    assert door.login.with_pin("Zoë", PIN, at_keypad=True).person == "Zoë"
    assert counts(door) == {}
    assert not door.login.with_pin("zoe", PIN, at_keypad=True)
