"""The camera's delay is learned at enrolment, kept for each pair of devices, and followed by logins."""

import pytest
from streamauth_assets.training.clips import Clip
from support import A, log_in
from support.phrase import SPEECH, speaker

from streamauth import Authenticator, Login
from streamauth.capture.recording import Recording, read_sound
from streamauth.core.cast import CAST_PHRASE
from streamauth.engine.loop import finish, run
from streamauth.enrolment.collector import Collector
from streamauth.liveness.delay import Delay
from streamauth.liveness.own_lips import lips_in
from streamauth.site import delays
from streamauth.site.delays import Delays, learn_delay


@pytest.mark.parametrize(("delay_s", "name"), [(0.2, ""), (-0.16, "file.mp4")])
def test_an_enrolment_shows_it(shared, site, delay_s, name):
    collector = Collector()
    for path in sorted((shared / "data/swapped/fadg0").glob("si*"))[:2]:
        pictures = [picture.pixels for picture in Recording(path).pictures()]
        shown = lambda t, pictures=pictures: pictures[min(max(round((t - delay_s + 0.04) * 25), 0), len(pictures) - 1)]  # noqa: E731
        collector.next_source(name)
        finish(run(Clip(read_sound(path), shown), collector))
    other = Delays(site, of_devices=bool(name)).expected()
    learn_delay(site, sample := collector.sample(), lips_in(sample).delay_s)
    learned = Delays(site, of_devices=not name).expected()
    assert (learned.seconds, learned.is_measured) == (pytest.approx(delay_s, abs=0.05), True)
    assert Delays(site, of_devices=bool(name)).expected() == other


def test_only_a_successful_login_moves_it(site):
    def late(phrase):
        return log_in(Login(site, lambda: phrase, lambda: Clip(SPEECH, lambda t: speaker(t - 0.3), 30)), claimed)

    claimed = "Simulated B"
    assert not late(CAST_PHRASE)
    assert Delays(site, of_devices=True).expected() == Delay(0.06)
    claimed = A
    assert late(CAST_PHRASE)
    assert Delays(site, of_devices=True).expected().seconds == pytest.approx(0.3, abs=0.05)


def test_other_devices_another_kiosk_or_a_new_setting_start_afresh(site, monkeypatch):
    monkeypatch.setattr(delays, "_device_names", lambda settings: [settings.camera, settings.microphone])
    with site.store.database.transaction(write=True) as transaction:
        Delays(site, of_devices=True).follow(transaction, 0.2)
    assert Delays(Authenticator(), of_devices=True).expected() == Delay(0.2, True)
    for change in ({"camera": "other"}, {"microphone": "other"}, {"kiosk_name": "other"}, {"camera_delay_s": -0.1}):
        expected = Delays(Authenticator(**change), of_devices=True).expected()
        assert expected == Delay(change.get("camera_delay_s", 0.06))
