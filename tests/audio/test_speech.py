"""What counts as speech."""

import numpy as np
import pytest
from streamauth_assets.training.clips import Clip
from support import RATE, decide, film, sound

from streamauth import Reason


@pytest.mark.parametrize(
    ("gain", "hiss", "reason"), [(0, 0, Reason.SILENT), (2e-4, 0, Reason.SILENT), (0, 0.02, Reason.NO_SPEECH)]
)
def test_silence_and_plain_noise_are_no_evidence(cast, gain, hiss, reason):
    speech = gain * sound("visit") + np.random.default_rng(0).normal(0, hiss, len(sound("visit")))
    assert decide(cast, Clip(speech, film("visit"), 30)).reason is reason


def test_hum_and_an_offset_do_not_matter(cast):
    hum = 0.2 + 0.02 * np.sin(2 * np.pi * 50 * np.arange(len(sound("visit"))) / RATE)
    assert decide(cast, Clip(sound("visit") + hum, film("visit"), 30))
    assert decide(cast, Clip(hum, film("visit"), 30)).reason is Reason.NO_SPEECH
