"""The network on real voices, none of which it was fitted on."""

import csv

import numpy as np
import pytest

from streamauth.capture.recording import read_sound
from streamauth.core.settings import DIGITS
from streamauth.liveness.acoustics import spectra_of
from streamauth.liveness.words import WordChecker


@pytest.mark.parametrize(
    ("beside", "below_db", "least"),
    [("noise/coffee-shop.opus", 60, 0.95), ("noise/coffee-shop.opus", 10, 0.85), ("voices-days", 12, 0.85)],
)
def test_natural_digit_strings(shared, beside, below_db, least):
    data, checker, rng, passed = shared / "data", WordChecker(), np.random.default_rng(0), []
    other = read_sound(min((data / beside).rglob("*.opus"), default=data / beside))
    for row in list(csv.DictReader((data / "digit-strings.csv").read_text().splitlines()))[::2]:
        sound, right = np.pad(read_sound(data / row["file"]), 8000), row["words"].replace("oh", "zero").split()
        sound = sound + np.resize(other, len(sound)) * sound.std() / other.std() * 10 ** (-below_db / 20)
        changed, place = list(right), rng.integers(len(right))
        changed[place] = rng.choice([digit for digit in DIGITS if digit != right[place]])
        scores = checker.scores(spectra_of(sound))
        passed.append([checker.hear(scores, words).is_right for words in (right, changed, rng.choice(DIGITS, 5))])
    right, changed, another = np.mean(passed, axis=0)
    assert right >= least
    assert changed <= 0.1
    assert another == 0


def test_gain_makes_no_difference():
    spectra, checker = spectra_of(np.random.default_rng(0).normal(size=8000) * np.hanning(8000)), WordChecker()
    assert checker.scores(spectra / 1e4) == pytest.approx(checker.scores(spectra), abs=0.05)
