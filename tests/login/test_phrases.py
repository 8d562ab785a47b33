"""Choosing the phrase."""

import pytest

from streamauth import SettingsError
from streamauth.login.phrases import RandomPhrases


def test_phrases_are_many_and_do_not_repeat(cast):
    draw = RandomPhrases([list("0123456789")] * 4, cast.word_checker)
    assert len({draw() for _ in range(900)}) == 900
    with pytest.raises(SettingsError, match="gives 9,000"):
        RandomPhrases([list("0123456789")] * 3 + [[*"012345678", "too"]], cast.word_checker)
