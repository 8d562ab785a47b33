"""Advice on light, distance and noise, during a login and after it."""

from types import SimpleNamespace

import numpy as np
import pytest

from streamauth import Reason, Result
from streamauth.core.chunks import Batch, Picture, Sound
from streamauth.engine.frontend import Scene
from streamauth.engine.loop import finish
from streamauth.login.listening import Listener
from streamauth.login.refusals import Start
from streamauth.vision.tracker import shipped_aligner


def login(reason, face=120, background=120, eyes_px=40, speech_db=-20, noise_db=-50, until_s=9):
    """The advice shown, and the final reason, if the challenge ends with `reason`."""

    def push(batch):
        is_spoilt, is_speaking = batch.now_s < until_s, batch.now_s % 0.5 > 0.15
        pixels = np.full((200, 200, 3), background, np.uint8)
        pixels[50:180, 50:150] = face if is_spoilt else 120
        landmarks, level_db = eyes_px * shipped_aligner().mean_shape + 100, speech_db if is_speaking else noise_db
        scene = Scene(batch.now_s, Picture(0, pixels), landmarks, level_db, is_speaking, None, None, "", True, False)
        yield SimpleNamespace(scene=scene, time_s=batch.now_s)

    result = Result(reason is Reason.MATCH, None, 0, 0, 0, reason)
    challenge = SimpleNamespace(push=push, result=None, has_heard_speech=False, conclude=lambda: result)
    batches, shown = [Batch(n / 10, [None], [Sound(0, np.zeros(1))]) for n in range(30)], []
    ended = finish(Listener(challenge, "1", 10, Start()).listen(batches), shown.append)
    return shown[15].advice, ended.reason


@pytest.mark.parametrize(
    ("condition", "advice"),
    [
        ({"face": 20, "background": 250}, Reason.TOO_DARK),
        ({"eyes_px": 22}, Reason.TOO_FAR),
        ({"noise_db": -27}, Reason.TOO_NOISY),
        ({"speech_db": -55, "noise_db": -80}, Reason.TOO_QUIET),
        ({"speech_db": -2}, Reason.CLIPPING),
    ],
)
def test_advice_comes_in_time_and_is_the_same_whichever_check_fails(condition, advice):
    for reason in (Reason.WRONG_WORDS, Reason.LIPS, Reason.OTHER_FACE):
        assert login(reason, **condition) == (advice.value, advice)
    for reason in (Reason.MATCH, Reason.TWO_FACES):
        assert login(reason, **condition) == (advice.value, reason)


@pytest.mark.parametrize("condition", [{}, {"background": 0}, {"face": 20, "until_s": 0.5}])
def test_good_conditions_are_not_blamed(condition):
    assert login(Reason.LIPS, **condition) == ("", Reason.LIPS)
