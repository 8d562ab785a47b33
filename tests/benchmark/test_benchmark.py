"""That the benchmark reports what it should. How fast anything is belongs in the benchmark itself."""

import json

import cv2
from support import A, clip, decide, log_in, scripted, write

from streamauth import Authenticator
from streamauth.benchmark.site import BenchSite


def test_the_benchmark_reports_and_compares(qt, command, tmp_path, home):
    (tmp_path / "old.json").write_text('{"cpu_ms_per_second": 1e6}')
    video = write(tmp_path / "clip.mp4", clip(seconds=3))
    comparing = "--compare", tmp_path / "old.json", "--allow-unlike"
    status, out, errors = command(
        "bench", video, "--json", "--repeat=1", "--no-cold-start", "--report", tmp_path, *comparing
    )
    assert status == 0, errors
    figures = json.loads(out)
    assert 0 < figures["latency_ms"]["p50"] <= figures["latency_ms"]["p99"] <= figures["latency_ms"]["worst"]
    assert figures["screen_latency_ms"]["p50"] > figures["latency_ms"]["p50"]
    assert figures["frames"] + figures["drops"] >= 85
    assert {"face tracking", "voice stream"} < set(figures["stage_ms_per_second"])
    assert figures["change_percent"]["cpu ms per second"] < -99
    assert cv2.imread(str(tmp_path / "latency.png")).std() > 5
    assert (figures["start_seconds"]["cold"], figures["conditions"]["window"]) == (None, True)
    assert not home.exists()


def test_a_gallery_filled_with_made_up_people_keeps_its_winner_and_logs_them_in(tmp_path):
    crowded = BenchSite(Authenticator(require_pin=True, phrase_slots=[["red", "blue"]] * 3), tmp_path, 300)
    crowded.enrol_from([])
    assert len(crowded.gallery().names) == 300
    assert decide(crowded, clip(), None).person == A
    assert not decide(crowded, clip("stranger"), None)
    assert log_in(scripted(crowded), None).person == A


def test_the_simulated_login_cannot_reach_the_users_hooks(tmp_path):
    hooks = {"event_command": ["open-door"], "kiosk_command": ["open-door"], "event_webhook": "http://127.0.0.1/door"}
    settings = BenchSite(Authenticator(memory_s=5.0, **hooks), tmp_path, None).settings
    assert ([getattr(settings, name) for name in hooks], settings.memory_s) == ([None] * 3, 5)
