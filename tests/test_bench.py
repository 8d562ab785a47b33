"""That the benchmark and the doctor report what they should. How fast anything is belongs in the benchmark itself."""

import json

import cv2
import numpy as np
import pytest
from support import A, clip, decide, write
from test_liveness import SPEECH, speaker

from streamauth import Authenticator, DeviceError
from streamauth.benchmark import measure
from streamauth.benchmark.site import BenchSite
from streamauth.doctor import examine
from streamauth.simulation.clips import Clip


def test_the_benchmark_reports_and_compares(qt, command, tmp_path, monkeypatch, home):
    timed = measure.start_seconds
    monkeypatch.setattr(measure, "start_seconds", lambda site, is_cold: timed(site, False))  # Cold takes too long.
    (tmp_path / "old.json").write_text('{"cpu_ms_per_second": 1e6}')
    video = write(tmp_path / "clip.mp4", clip(seconds=3))
    status, out, errors = command("bench", video, "--json", "--report", tmp_path, "--compare", tmp_path / "old.json")
    assert status == 0, errors
    figures = json.loads(out)
    assert 0 < figures["latency_ms"]["p50"] <= figures["latency_ms"]["p99"] <= figures["latency_ms"]["worst"]
    assert figures["screen_latency_ms"]["p50"] > figures["latency_ms"]["p50"]
    assert figures["frames"] + figures["drops"] >= 85
    assert {"face tracking", "voice stream"} < set(figures["stage_ms_per_second"])
    assert figures["change_percent"]["cpu ms per second"] < -99
    assert cv2.imread(str(tmp_path / "latency.png")).std() > 5
    assert not home.exists()


def test_a_gallery_filled_with_made_up_people_keeps_its_winner(tmp_path):
    crowded = BenchSite(Authenticator(), tmp_path, 300)
    crowded.enrol_from([])
    assert len(crowded.gallery.names) == 300
    assert decide(crowded, clip(), None).person == A
    assert not decide(crowded, clip("stranger"), None)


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
