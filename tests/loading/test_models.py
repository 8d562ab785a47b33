"""Neural models: cards, the folder, the download, and the ONNX plugin."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from streamauth_plugins.onnx_voice import filterbank
from support import A, clip, decide, readings, sound
from support.models import CALIBRATION, make_model

from streamauth import Authenticator, SettingsError
from streamauth.core.cast import clip_path
from streamauth.core.guidance import MODELS_GAIN
from streamauth.engine.decision import FACE_SUPPORT, Policy
from streamauth.loading import fetch
from streamauth.loading.cards import read_card, shipped_cards
from streamauth.loading.published import from_threshold
from streamauth.scoring.fusion import log_ratios
from streamauth.ui.view import LiveView

VISIT = clip_path("visit")


def test_a_model_without_calibration_is_shown_and_has_no_say(site, caplog):
    before = site.verify(A, VISIT)
    for kind in ("face", "voice"):
        make_model(site.home.models, kind)
    last = readings(Authenticator(), clip("stranger"), A)[-1]
    assert last.streams[2:] == ("tiny-face", "tiny-voice")
    assert (last.evidence[2:] > 0.5).all()
    assert (last.weights[2:] == 0).all()
    assert Authenticator().verify(A, VISIT).score == pytest.approx(before.score)
    assert "no calibration" in caplog.text


def test_a_calibrated_voice_model_counts_and_a_model_without_a_card_does_not(site, caplog):
    before = decide(site, clip("stranger")).score
    make_model(site.home.models, "voice", CALIBRATION)
    (site.home.models / "unknown.onnx").write_bytes(b"?")
    assert decide(Authenticator(), clip("stranger")).score > before + 1
    assert "unknown.onnx has no card" in caplog.text


@pytest.mark.parametrize("calibration", ["", CALIBRATION])
def test_a_model_that_fails_its_self_test_is_an_error(site, command, calibration):
    make_model(site.home.models, "face", f"published_threshold = 0.363\n{calibration}")
    status, _, errors = command("verify", A, VISIT)
    assert (status, "tiny-face failed its self-test" in errors) == (2, True)


def test_the_filterbank_is_kaldis():
    bank = filterbank(sound("a", 1), 80)
    assert bank.shape == (98, 80)
    np.testing.assert_allclose(bank.mean(0), 0, atol=1e-4)


def test_a_changed_or_missing_model_is_an_error(site, command):
    make_model(site.home.models, "voice", CALIBRATION)
    assert command("enroll", A, VISIT, "--add")[0] == 0
    (site.home.models / "voice.onnx").write_bytes(b"cut short")
    assert "checksum" in command("verify", A, VISIT)[2]
    shutil.rmtree(site.home.models)
    status, _, errors = command("verify", A, VISIT)
    assert (status, "tiny-voice is missing" in errors) == (2, True)
    assert command("models", "forget")[0] == command("verify", A, VISIT)[0] == 0
    assert "no model with a card" in command("verify", A, VISIT, "--models", "nowhere")[2]


def test_a_wrong_card_is_named(tmp_path):
    make_model(tmp_path, "face", "meen = [1, 2, 3]")
    with pytest.raises(SettingsError, match=r"face\.toml: meen"):
        read_card(tmp_path / "face.toml")


def test_sface_goes_by_the_rule_alone_and_the_voice_model_has_no_say():
    cards = {card.name: card for card in shipped_cards()}
    assert (cards["sface"].calibration, cards["sface"].own_calibration) == (None, from_threshold(0.363))
    assert cards["wespeaker-resnet34"].own_calibration is None


def test_the_rule_depends_only_on_the_distance_relative_to_the_thresholds():
    def evidence(threshold, ratios):
        cosines, curve = 1 - (1 - threshold) * np.array(ratios), np.array(from_threshold(threshold).curve)
        return log_ratios(cosines, np.full(len(ratios), 0.7), np.full(len(ratios), 2.0), curve)

    np.testing.assert_allclose(evidence(0.245, [0.3, 1, 1.4]), evidence(0.91, [0.3, 1, 1.4]))
    sure, at_threshold, stranger = evidence(0.363, [0.4, 1, 1.4])
    assert stranger < 0
    assert at_threshold < FACE_SUPPORT < Policy().threshold(1) < sure  # A publisher's threshold is not a safe one.


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A publisher on loopback with one model."""
    folder = tmp_path / "hub/maker/tiny/resolve/abc1"
    make_model(folder, "voice", f'repository = "maker/tiny"\nrevision = "abc1"\n{CALIBRATION}')
    for module in ("fetch", "library"):
        monkeypatch.setattr(f"streamauth.loading.{module}.shipped_cards", lambda: [read_card(folder / "voice.toml")])
    quiet = type("Quiet", (SimpleHTTPRequestHandler,), {"log_message": lambda *_: None})
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(quiet, directory=tmp_path / "hub")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder / "voice.onnx"
        server.shutdown()


def test_fetched_models_are_used_by_default(hub, site, command):
    assert command("models", "fetch")[0] == 0
    assert not list(site.home.models.iterdir())
    assert command("models", "fetch", "--voice")[0] == 0
    assert [model["name"] for model in json.loads(command("models", "--json")[1])] == ["tiny-voice"]
    assert Authenticator().pipeline.streams[-1].name == "tiny-voice"
    (site.home.models / "voice.onnx").unlink()
    assert command("identify", VISIT)[0] == 2


def test_a_bad_download_installs_nothing(hub, command, monkeypatch):
    hub.write_bytes(b"x" * 600_000)
    monkeypatch.setattr(fetch, "_MAX_BYTES", 1000)
    assert "does not match its checksum" in command("models", "fetch", "--voice")[2]
    hub.unlink()
    assert "404" in command("models", "fetch", "--voice")[2]
    assert not list(Authenticator().home.models.iterdir())


def test_the_test_models_as_they_stand(shared, site):
    with_models = Authenticator(models=str(shared / "models"))
    assert (with_models.pipeline.streams[-1].name, bool(with_models.pipeline.detector)) == ("mobilefacenet", True)
    stream, calls = with_models.pipeline.streams[-1], []
    assert decide(with_models, clip())
    describe, stream.describe = stream.describe, lambda face: (calls.append(face), describe(face))[1]
    assert not decide(with_models, clip("stranger", "visit"))
    assert 5 <= len(calls) <= 10  # Of 144 frames.


def test_a_real_network_passes_the_self_test_only_with_the_right_preprocessing(shared, site, tmp_path):
    (card,) = (card for card in shipped_cards() if card.name == "mobilefacenet")
    shutil.copy(shared / "models/mobilefacenet.onnx", tmp_path)
    facts = "".join(f'{key} = "{getattr(card, key)}"\n' for key in ("name", "kind", "file", "sha256", "licence"))
    recipe = f"mean = {list(card.mean)}\ndeviation = {list(card.deviation)}\n"
    (tmp_path / "card.toml").write_text(f"{facts}{recipe}published_threshold = 0.245\n")
    known_by_threshold = Authenticator(models=str(tmp_path))
    assert known_by_threshold.pipeline.streams[-1].calibration == from_threshold(0.245)
    last = readings(known_by_threshold, clip(), A)[-1]
    assert last.accepted
    assert last.scores[0] - last.evidence[1, 0] > 0.95 * last.evidence[2, 0] > np.log(1e4)
    (tmp_path / "card.toml").write_text(f"{facts}published_threshold = 0.245\n")
    with pytest.raises(SettingsError, match="failed its self-test"):
        Authenticator(models=str(tmp_path)).verify(A, VISIT)


def test_a_failed_download_does_not_stop_an_enrolment_in_the_window(hub, site, monkeypatch):
    card = read_card(hub.with_suffix(".toml")).model_copy(update={"kind": "face", "file": "gone.onnx"})
    monkeypatch.setattr(fetch, "shipped_cards", lambda: [card])
    *_, last = LiveView(site, None)._enrol("New", "new", fetch=True)
    assert "Going on without the models" in last.text


def test_the_doctor_says_what_the_models_gain_until_they_are_there(shared, site, command):
    assert MODELS_GAIN in command("doctor")[1]
    assert MODELS_GAIN not in command("doctor", "--models", shared / "models")[1]
