"""Fitting a calibration: on a manifest, and on a site's own people."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import A
from support.manifests import ROWS, manifest

from streamauth import Authenticator
from streamauth.core.cast import clip_path
from streamauth.evaluation.calibrating import evidence_in, fit_calibration
from streamauth.evaluation.strangers import tightened
from streamauth.loading.calibrations import SHIPPED, read_calibrations, write_calibrations
from streamauth.loading.catalog import BUILT_IN, named_stream
from streamauth.streams.calibration import Calibration


def finding(command, topic):
    return next(each for each in json.loads(command("doctor", "--json")[1]) if each["topic"] == topic)


def test_calibration_recovers_a_known_likelihood_ratio():
    rng, is_genuine = np.random.default_rng(0), np.arange(20) == 0
    probes = [
        np.column_stack([5 + 2 * rng.normal(3 * is_genuine), np.ones((20, 2)), is_genuine])[None] for _ in range(2000)
    ]
    fitted, z = fit_calibration("made-up", probes, capped=True), np.array([0.0, 1.5, 3.5])
    assert evidence_in(np.column_stack([5 + 2 * z, np.ones((3, 2))]), fitted) == pytest.approx(3 * z - 4.5, abs=0.35)
    assert fitted.limit == pytest.approx(np.log(38000), abs=0.01)


@pytest.mark.parametrize("name", [*BUILT_IN, "mutual-face", "mutual-voice"])
def test_the_shipped_calibration_is_for_the_shipped_models(name):
    assert list(read_calibrations(SHIPPED)[name]) == [named_stream(name).version]


def test_too_few_trials_change_no_calibration(command, folder, home):
    status, _, errors = command("calibrate", manifest(folder, ROWS))
    assert (status, home.exists()) == (2, False)
    assert "takes 30 genuine" in errors


def test_a_sites_calibration_is_saved_used_and_reset(shared, command):
    def limits():
        return {stream.name: stream.calibration.limit for stream in Authenticator().pipeline.streams}

    assert command("calibrate", shared / "data/voices-other-chapter.csv")[0] == 0
    assert limits() == {"face": 60, "voice": pytest.approx(np.log(1048), abs=0.01)}
    assert command("calibrate", "--reset")[0] == 0
    assert limits() == {"face": 60, "voice": 60}


def test_a_calibration_that_would_let_nobody_in_is_refused(shared, command, home, tmp_path):
    rows = [line.split(",") for line in (shared / "data/faces.csv").read_text().splitlines()[1:]]
    few = sorted({person for person, role, _ in rows if role == "enroll"})[:8]
    table = manifest(tmp_path, [(p, role, str(shared / "data" / file)) for p, role, file in rows if p in few])
    home.mkdir()
    (home / "settings.toml").write_text("match_voice = false")
    status, _, errors = command("calibrate", table)
    assert (status, "Nobody could get in" in errors, (home / "calibration.json").exists()) == (2, True, False)


def test_the_doctor_names_a_cap_that_shuts_everyone_out(site, command):
    face = site.pipeline.streams[0]
    write_calibrations(site.home.calibration, {face: replace(face.calibration, limit=6)})
    assert finding(command, "models")["state"] == "ok"
    site.home.settings.write_text("match_voice = false")
    assert "Nobody could get in" in finding(command, "models")["text"]


@given(st.integers(0, 2**32 - 1).map(np.random.default_rng), st.floats(-3, 9), st.integers(1, 300))
def test_tightening_keeps_the_promise_and_never_raises_any_evidence(rng, mean, count):
    before = Calibration((0.3, 0.2, 0.8, 1.0, 0.5, 0.5), 9.0)
    strangers, anyone = (np.column_stack([rng.normal(mean, 2, n), rng.uniform(0.1, 1, (n, 2))]) for n in (count, 50))
    after, nats = tightened(before, strangers)
    assert (evidence_in(anyone, after) <= evidence_in(anyone, before)).all()
    assert (after == before) == (nats == 0)
    for ratio in (1.5, 10, 100):
        assert (evidence_in(strangers, after) > np.log(ratio) + 0.1).mean() <= 1 / ratio
    assert tightened(after, strangers) == (after, 0)


def test_with_no_manifest_a_sound_calibration_is_left_alone(site, command):
    assert "unchanged" in command("calibrate")[1]
    assert not site.home.calibration.exists()
    assert finding(command, "calibration")["state"] == "ok"
    site.remove(A)
    assert "takes two enrolled people" in command("calibrate")[2]


def test_with_no_manifest_a_lax_calibration_is_tightened(site, command):
    def lax(stream):
        a, b, c, even, e, f = stream.calibration.curve
        return replace(stream.calibration, curve=(a, b, c, even - 12 / np.exp(b + c / 2), e, f))

    write_calibrations(site.home.calibration, {stream: lax(stream) for stream in site.pipeline.streams})
    assert site.verify(A, clip_path("b"))
    assert "Run 'streamauth calibrate'" in finding(command, "calibration")["text"]
    assert command("calibrate")[0] == 0
    assert not site.verify(A, clip_path("b"))
    assert site.verify(A, clip_path("visit"))
    assert finding(command, "calibration")["state"] == "ok"
