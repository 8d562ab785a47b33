"""Which sound an utterance offers to the words check."""

from types import SimpleNamespace

import numpy as np
import pytest

from streamauth.liveness import utterance as module
from streamauth.liveness.utterance import Utterance
from streamauth.streams.moment import Moment


def offered(monkeypatch, talk_s, lips_s, right_at=None, length_s=10):
    """The loudness of each version that is checked, what is heard, and the utterance. The clock starts at 100 s."""
    monkeypatch.setattr(module, "lips_moving", lambda _, times_s: np.digitize(times_s - 100.095, lips_s) % 2 == 1)
    utterance, versions = Utterance(), []
    is_speech = np.digitize(np.arange(100 * length_s) / 100 + 0.005, talk_s) % 2 == 1
    sound = SimpleNamespace(is_speech=is_speech, spectra=np.ones((len(is_speech), 1), np.float32))
    scene = SimpleNamespace(picture=None, picture_trouble=None)
    utterance.add(Moment(100 + length_s, sound, sound_end_s=100 + length_s), scene)
    utterance.mouth.times_s = [100] * bool(lips_s)

    def hear(scores, _):
        versions.append(scores[:, 0])
        return SimpleNamespace(is_right=len(versions) == right_at, phones="phones", last_step=50)

    return versions, utterance.heard(SimpleNamespace(scores=np.copy, hear=hear), ["word"], 0.1), utterance


def test_the_sound_is_timed_on_the_source_s_clock(monkeypatch):
    (version,), heard, utterance = offered(monkeypatch, (2, 4), (2, 4), right_at=1)
    assert (len(version), utterance.speech_s, utterance.last_speech_s) == (1000, 2, pytest.approx(103.99))
    assert (heard.speech.times_s[0], heard.until_s) == pytest.approx((100, 101))


@pytest.mark.parametrize("right_at", [2, None])
def test_talk_while_the_lips_are_still_is_muffled_for_a_second_try(monkeypatch, right_at):
    (whole, own), heard, utterance = offered(monkeypatch, (1, 2, 3, 5), (3, 5), right_at)
    assert (whole.min(), own[:300].max() < 0.01, own[300:500].min()) == (1, True, 1)
    assert (heard is None, utterance.own_speech_s(0.1)) == (right_at is None, 2)


@pytest.mark.parametrize("lips_s", [(), (1.1, 5), (4.9, 5)])
def test_there_is_no_second_try_unless_both_spoke(monkeypatch, lips_s):
    versions, heard, _ = offered(monkeypatch, (1, 5), lips_s)
    assert (len(versions), heard) == (1, None)


def test_silence_is_not_heard_and_long_talk_is_cut_to_its_end(monkeypatch):
    assert offered(monkeypatch, (20, 21), (), right_at=1)[:2] == ([], None)
    (version,), heard, _ = offered(monkeypatch, (0, 60), (), right_at=1, length_s=60)
    assert (len(version), heard.speech.times_s[0]) == (2500, pytest.approx(135))
