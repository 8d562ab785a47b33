"""Each sign of life refuses by itself."""

from types import SimpleNamespace

import numpy as np
import pytest
from support.speech import speech_of

from streamauth import Reason
from streamauth.engine.frontend import Scene
from streamauth.liveness import signs
from streamauth.liveness.delay import DELAYS_S, Delay
from streamauth.liveness.lips import LEAST_AGREEMENT
from streamauth.liveness.signs import MOST_UNSEEN_S, Signs, signs_of_life
from streamauth.liveness.utterance import Utterance
from streamauth.liveness.whole_face import LEAST_EYE_EVIDENCE
from streamauth.streams.moment import Moment
from streamauth.vision.tracker import shipped_aligner

SPEECH = speech_of("five one four")
START_S, END_S = SPEECH.span_s


@pytest.mark.parametrize(
    ("change", "objection"),
    [
        ({}, None),
        ({"had_second_face": True}, Reason.TWO_FACES),
        ({"longest_unseen_s": MOST_UNSEEN_S + 0.01}, Reason.UNCLEAR),
        ({"agreement": LEAST_AGREEMENT - 0.001}, Reason.LIPS),
        ({"agreement": np.nan}, Reason.LIPS),
        ({"jaw_follows": False}, Reason.LIPS),
        ({"eye_evidence": LEAST_EYE_EVIDENCE - 0.001}, Reason.LIPS),
        ({"eye_evidence": np.nan}, Reason.LIPS),
    ],
)
def test_each_objection(change, objection):
    assert (
        Signs(False, MOST_UNSEEN_S, LEAST_AGREEMENT, 0, True, LEAST_EYE_EVIDENCE)._replace(**change).objection
        is objection
    )


def seen(trouble_at=lambda _: None, has_face=True):
    utterance, picture = Utterance(), SimpleNamespace(pixels=np.zeros((90, 90), np.uint8))
    landmarks = 30 * shipped_aligner().mean_shape + 40 if has_face else None
    for time_s in np.arange(START_S - 0.45, END_S + 0.5, 0.1):
        scene = Scene(time_s, picture, landmarks, -20, True, trouble_at(time_s), None, "", True, False)
        utterance.add(Moment(time_s), scene)
    return utterance


@pytest.mark.parametrize(
    ("trouble", "from_s", "to_s", "second_face", "unseen_s"),
    [
        (Reason.TWO_FACES, START_S, START_S + 0.1, True, 0.15),
        (Reason.TWO_FACES, END_S - 0.1, END_S, True, None),
        (Reason.TWO_FACES, 0, START_S, False, 0.1),
        (Reason.TWO_FACES, END_S, 9, False, 0.1),
        (Reason.UNCLEAR, START_S + 0.2, START_S + 0.6, False, 0.5),
        (Reason.UNCLEAR, 0, 9, False, END_S - START_S),
        (Reason.FROZEN, 0, 9, False, 0.1),
    ],
)
def test_only_trouble_during_the_phrase_counts(trouble, from_s, to_s, second_face, unseen_s):
    found = signs_of_life(seen(lambda time_s: trouble if from_s < time_s < to_s else None), SPEECH, Delay())
    assert found.had_second_face is second_face
    assert unseen_s is None or found.longest_unseen_s == pytest.approx(unseen_s)
    assert (found.agreement <= 0, found.jaw_follows, found.eye_evidence) == (True, False, False)


def test_with_no_face_there_is_no_sign():
    assert signs_of_life(seen(has_face=False), SPEECH, Delay()) == (False, END_S - START_S, 0, 0, False, False)


def test_the_jaw_and_eyes_are_judged_when_the_picture_shows_the_phrase(monkeypatch):
    utterance, asked = seen(), []
    utterance.mouth.positions = lambda times_s: times_s
    utterance.eyes.evidence = lambda *span_s: asked.extend(span_s) or "eyes"
    monkeypatch.setattr(signs, "agreement", lambda *_: 1.0 * (DELAYS_S == 0.2))
    monkeypatch.setattr(signs, "jaw_follows", lambda times_s: asked.append(times_s[0]) or "jaw")
    assert signs_of_life(utterance, SPEECH, Delay(0.2, True))[2:] == (1, 0.2, "jaw", "eyes")
    assert asked == pytest.approx([START_S, START_S - 0.4, END_S + 0.8])
