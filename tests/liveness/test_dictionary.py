"""From what is typed to words and phones."""

import pytest

from streamauth import SettingsError
from streamauth.liveness.dictionary import PHONES, pronunciations, split_phrase
from streamauth.liveness.words import WordChecker


@pytest.mark.parametrize(("prompt", "words"), [("", "1 to 20"), ("a " * 21, "1 to 20"), ("zzxqy", "'zzxqy' is not in")])
def test_a_prompt_that_cannot_be_checked_is_an_error(prompt, words):
    with pytest.raises(SettingsError, match=words):
        WordChecker().words(prompt)


def test_a_phrase_as_people_type_it():
    assert split_phrase("Don\u2019t  forget, CAF\u00c9 42!") == ["don't", "forget", "cafe", "four", "two"]


def test_a_word_has_all_its_pronunciations():
    assert [" ".join(PHONES[p] for p in way) for way in pronunciations("zero")] == ["Z IH R OW", "Z IY R OW"]


def test_words_that_pass_for_each_other_count_as_one():
    checker = WordChecker()
    assert checker.pronunciation("oh too") == checker.pronunciation("0 2") != checker.pronunciation("0 3")
