import csv
import json
from functools import cache

import cv2
import numpy as np
import pytest
from support import RATE, A, film

from streamauth import Authenticator, Reason, SettingsError
from streamauth.capture.recording import Recording, read_sound
from streamauth.fitting.lips import sentence
from streamauth.liveness.words import split_phrase
from streamauth.login.phrases import RandomPhrases
from streamauth.settings import DIGITS
from streamauth.simulation.clips import Clip, mouth_opening
from streamauth.simulation.script import CAST_PHRASE, clip_path

LOGIN = clip_path("login")
SPEECH = read_sound(LOGIN)[3 * RATE : 7 * RATE]


@cache
def pictures(name):
    return [picture.pixels for picture in Recording(clip_path(name)).pictures() if 2.99 < picture.time_s < 7.1]


def speaker(time_s, name="login"):
    return pictures(name)[min(max(round(time_s * 30), 0), 119)]


def check(site, draw, speech=SPEECH):
    return site.challenge(Clip(speech, draw, 30), site.engine(A), CAST_PHRASE)


def test_the_right_words_with_live_lips_pass(site, command):
    status, out, _ = command("verify", A, LOGIN, "--prompt", "Five, one, 49 two SEVEN!", "--json")
    assert (status, json.loads(out)["liveness_checked"]) == (0, True)


@pytest.mark.parametrize("prompt", ["8 0 3 3 6 4", "5 1 4", "7 2 9 4 1 5", "bin blue at f two now"])
def test_a_replay_under_another_phrase_fails(cast, prompt):
    assert cast.verify(A, LOGIN, prompt=prompt).reason is Reason.WRONG_WORDS


def test_a_stranger_who_says_the_phrase_fails(cast):
    assert cast.verify(A, clip_path("intruder"), prompt=CAST_PHRASE).reason is Reason.OTHER_FACE


def test_a_photo_moved_in_step_with_the_words_fails(cast):
    opening = mouth_opening(SPEECH)

    def draw(time_s):
        move = np.array([[1, 0, 9 * np.sin(3 * time_s)], [0, 1, 30 * opening(time_s)]])
        return cv2.warpAffine(speaker(0), move, (640, 480), borderMode=cv2.BORDER_REPLICATE)

    assert check(cast, draw).reason is Reason.LIPS


def test_dubbed_or_badly_delayed_video_fails(cast):
    assert check(cast, speaker)
    assert check(cast, film("visit")).reason is Reason.LIPS
    assert check(cast, lambda time_s: speaker(time_s - 0.3)).reason is Reason.LIPS


def test_the_face_must_be_one_and_in_view_throughout(cast):
    assert not check(cast, lambda t: speaker(t, "intruder" if 1.2 < t < 2 else "login"))
    assert not check(cast, lambda t: speaker(t) // (50 if 1.2 < t < 1.9 else 1))
    both = check(cast, lambda t: np.hstack([speaker(t, name)[:, 160:480] for name in ("login", "intruder")]))
    assert both.reason is Reason.TWO_FACES


def test_speech_can_be_for_liveness_only(home):
    site = Authenticator(match_voice=False, false_accept_rate=1e-3)
    assert site.enroll(A, clip_path("a")).speech_s == 0
    assert set(site._record(A).versions) == {"face"}
    assert site.verify(A, LOGIN, prompt=CAST_PHRASE)
    assert not site.verify(A, LOGIN, prompt="8 0 3 3 6 4")
    assert not site.verify(A, clip_path("intruder"), prompt=CAST_PHRASE)


@pytest.mark.parametrize(("prompt", "words"), [("", "1 to 20"), ("a " * 21, "1 to 20"), ("zzxqy", "'zzxqy' is not in")])
def test_a_prompt_that_cannot_be_checked_is_an_error(cast, prompt, words):
    with pytest.raises(SettingsError, match=words):
        cast.verify(A, LOGIN, prompt=prompt)


def test_a_phrase_as_people_type_it():
    assert split_phrase("Don\u2019t  forget, CAF\u00c9 42!") == ["don't", "forget", "cafe", "four", "two"]


def test_phrases_are_many_and_do_not_repeat(cast):
    draw = RandomPhrases([list("0123456789")] * 4, cast.word_checker)
    assert len({draw() for _ in range(900)}) == 900
    with pytest.raises(SettingsError, match="gives 9,000"):
        RandomPhrases([list("0123456789")] * 3 + [[*"012345678", "too"]], cast.word_checker)


def test_real_logins(shared, home):
    with (shared / "data/talking.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["person"] == "s1" and "light" not in row["file"]]
    site, paths = Authenticator(), [shared / "data" / row["file"] for row in rows]
    site.enroll("s1", paths[:10])
    assert sum(site.verify("s1", path, prompt=sentence(path)).accepted for path in paths[10:]) >= 0.9 * 80
    assert not any(site.verify("s1", path, prompt=sentence(paths[n + 50])) for n, path in enumerate(paths[10:20]))


def test_real_digits(shared, cast):
    rng, right, other = np.random.default_rng(0), [], []
    for speaker_folder in sorted((shared / "data/digits").iterdir()) * 5:
        said = rng.integers(10, size=6)
        sound = np.concatenate([np.pad(read_sound(speaker_folder / f"{d}_{rng.integers(4)}.flac"), 1200) for d in said])
        right.append(bool(cast.word_checker.check(sound, [DIGITS[d] for d in said])))
        other.append(bool(cast.word_checker.check(sound, rng.choice(DIGITS, 6).tolist())))
    assert sum(right) >= 18
    assert not any(other)
