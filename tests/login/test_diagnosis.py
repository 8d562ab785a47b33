"""The class that the audit log gives a refusal."""

from dataclasses import replace

import pytest
from support import A, clip, log_in, logged

from streamauth import Login, Reason
from streamauth.core.cast import CAST_PHRASE
from streamauth.login.diagnosis import Likeness, cause


@pytest.mark.parametrize(
    ("reason", "has_face", "expected"),
    [
        (Reason.UNSURE, False, "face"),
        (Reason.UNSURE, True, "voice"),
        (Reason.TOO_DARK, True, "light"),
        (Reason.TOO_NOISY, True, "noise"),
        (Reason.WRONG_WORDS, True, "words"),
        (Reason.LIPS, True, "lips"),
        (Reason.LOCKED, True, "locked"),
    ],
)
def test_the_classes(reason, has_face, expected):
    assert cause(reason, Likeness(has_face=has_face)) == expected


def test_a_walk_up_is_put_down_to_a_person_only_if_it_was_plainly_their_face(site):
    for face in ("a", "stranger"):
        assert not log_in(Login(site, lambda: CAST_PHRASE, lambda face=face: replace(clip(face), rate_hz=10)), None)
    assert [entry[4:] for entry in logged(site)[-2:]] == [("", "wrong_words", "words", each) for each in (A, "")]
