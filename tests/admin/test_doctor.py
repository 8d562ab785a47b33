"""What the doctor finds, and its advice."""

import numpy as np
import pytest
from streamauth_assets.training.clips import Clip
from support.phrase import SPEECH, speaker

from streamauth import DeviceError
from streamauth.admin.doctor import examine


def findings(site, source):
    return {finding.topic: finding for finding in examine(site, lambda: source, lambda _: None)}


def test_the_doctor_finds_a_good_set_up_in_order_and_measures_an_offset(site):
    good = findings(site, Clip(SPEECH, lambda t: speaker(t - 0.06), 30))
    assert {
        good[topic].state for topic in ("models", "store", "permissions", "camera", "light", "levels", "offset")
    } == {"ok"}
    late = findings(site, Clip(SPEECH, lambda t: speaker(t - 0.3), 30))["offset"]
    assert float(late.text.split("camera_delay_s = ")[1].split()[0]) == pytest.approx(0.3, abs=0.05)


@pytest.mark.parametrize(
    ("gain", "dimming", "topic", "words"),
    [(0, 1, "levels", "Unmute"), (40, 1, "levels", "clips"), (1, 4, "light", "lamp")],
)
def test_the_doctor_says_how_to_mend(site, gain, dimming, topic, words):
    found = findings(site, Clip(np.clip(SPEECH * gain, -1, 1), lambda t: speaker(t) // dimming, 30))[topic]
    assert (found.state, words in found.text) == ("problem", True)


def test_the_doctor_goes_on_past_a_problem(site):
    def missing():
        raise DeviceError("No camera was found.")

    site.home.key.unlink()
    problems = [finding.topic for finding in examine(site, missing, print) if finding.state == "problem"]
    assert problems[-4:] == ["store", "calibration", "retention", "devices"]
