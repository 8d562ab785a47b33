"""Hearing the phrase."""

import numpy as np
import pytest
from support import A
from support.phrase import LOGIN

from streamauth import SettingsError
from streamauth.capture.recording import read_sound
from streamauth.core.settings import DIGITS
from streamauth.liveness.words import split_phrase


@pytest.mark.parametrize(("prompt", "words"), [("", "1 to 20"), ("a " * 21, "1 to 20"), ("zzxqy", "'zzxqy' is not in")])
def test_a_prompt_that_cannot_be_checked_is_an_error(cast, prompt, words):
    with pytest.raises(SettingsError, match=words):
        cast.verify(A, LOGIN, prompt=prompt)


def test_a_phrase_as_people_type_it():
    assert split_phrase("Don\u2019t  forget, CAF\u00c9 42!") == ["don't", "forget", "cafe", "four", "two"]


def test_real_digits(shared, cast):
    rng, right, other = np.random.default_rng(0), [], []
    for speaker_folder in sorted((shared / "data/digits").iterdir()) * 5:
        said = rng.integers(10, size=6)
        sound = np.concatenate([np.pad(read_sound(speaker_folder / f"{d}_{rng.integers(4)}.flac"), 1200) for d in said])
        right.append(bool(cast.word_checker.check(sound, [DIGITS[d] for d in said])))
        other.append(bool(cast.word_checker.check(sound, rng.choice(DIGITS, 6).tolist())))
    assert sum(right) >= 18
    assert not any(other)
