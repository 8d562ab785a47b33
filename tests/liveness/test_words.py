"""Which strings of sounds count as the phrase."""

import numpy as np
import pytest
from support.speech import scores_of, states_of

from streamauth.liveness.dictionary import PHONES, STATES
from streamauth.liveness.words import (
    MOST_BEHIND,
    MOST_BEHIND_RIVAL,
    MOST_EXTRA_S,
    Hearing,
    WordChecker,
)

PHRASE = "five zero four nine two seven"


def hear(said, phrase=PHRASE, slots=(), **more):
    return WordChecker(slots).hear(scores_of(said, **more), phrase.split())


@pytest.mark.parametrize(
    "said",
    [
        PHRASE,
        "five oh four nine two seven",
        "um five zero um four uh nine two seven",
        "five zero four " + "_ " * 10 + "nine two seven",
        "five zero four _ five zero four nine two seven",
        "five zero three _ _ sorry _ _ five zero four nine two seven",
        "five zero four four nine two seven",
        "what a lovely morning _ _ five zero four nine two seven _ _ thank you so much",
    ],
)
def test_the_phrase_as_people_say_it(said):
    assert hear(said).is_right


@pytest.mark.parametrize("place", range(6))
@pytest.mark.parametrize("instead", ["one", "_"])
def test_a_wrong_or_missing_digit_fails(place, instead):
    words = PHRASE.split()
    words[place] = instead
    assert hear(" ".join(words)).behind_rival > MOST_BEHIND_RIVAL


@pytest.mark.parametrize(
    "said",
    [
        f"{PHRASE} six seven",
        f"six seven {PHRASE}",
        "five six zero three four one nine eight two seven",
    ],
)
def test_other_digits_in_the_same_breath_fail(said):
    assert hear(said).extra_s > MOST_EXTRA_S


def test_a_site_s_words_are_each_other_s_rivals():
    assert hear("green boat", "green goat").behind_rival == 0
    assert hear("green boat", "green goat", [["boat", "goat"]]).behind_rival > MOST_BEHIND_RIVAL
    assert hear("too boat", "two boat", [["too", "boat"]]).is_right


def test_words_outside_the_slots_must_beat_any_sounds():
    right, wrong = (hear(said, "open the door") for said in ("open the door", "over the moor"))
    assert right.behind == 0
    assert wrong.behind > MOST_BEHIND


def test_oh_is_as_good_as_zero():
    assert hear("five oh four nine two seven").behind == 0


def test_a_missing_word_fails_where_noise_makes_any_word_cheap():
    assert hear("five zero four _ two seven", margin=3.0).behind_rival > MOST_BEHIND_RIVAL


def test_a_sound_too_short_for_the_phrase():
    assert hear("") is None


def test_the_phones_are_timed_and_talk_around_them_is_left_out():
    hearing, before = hear(f"hello _ _ {PHRASE} oh _ _ hello"), len(states_of("hello _"))
    phrase = (states_of(PHRASE)[10:-10] + STATES - 1) // STATES
    assert np.trim_zeros(hearing.phones.argmax(1)).tolist() == phrase.tolist()
    assert hearing.phones[before].argmax() == 1 + PHONES.index("F")
    assert (hearing.last_step, hearing.extra_s) == (before + len(phrase) + 5, pytest.approx(0.12))


@pytest.mark.parametrize(
    ("name", "limit"), [("behind_rival", MOST_BEHIND_RIVAL), ("behind", MOST_BEHIND), ("extra_s", MOST_EXTRA_S)]
)
def test_each_limit_refuses_by_itself(name, limit):
    perfect = Hearing(np.empty(0), 0, 0, 0, 0)
    assert [perfect._replace(**{name: limit + more}).is_right for more in (0, 0.01, np.nan)] == [True, False, False]
