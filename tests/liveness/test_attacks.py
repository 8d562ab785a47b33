"""Whole attempts, by the simulated cast and by a real person: those that must pass, and those that must not."""

import csv
import json

import cv2
import numpy as np
import pytest
from streamauth_assets.training.clips import Clip, mouth_opening
from streamauth_assets.training.lips import sentence
from support import RATE, A, film, sound, write
from support.phrase import LOGIN, SPEECH, check, speaker

from streamauth import Authenticator, Reason
from streamauth.core.cast import CAST_PHRASE, clip_path
from streamauth.site import lips


def test_the_right_words_with_live_lips_pass(site, command):
    status, out, _ = command("verify", A, LOGIN, "--prompt", "Five, one, 49 two SEVEN!", "--json")
    assert (status, json.loads(out)["liveness_checked"]) == (0, True)


@pytest.mark.parametrize("prompt", ["5 1 4 9 3 7", "5 1 4", "bin blue at f two now"])
def test_a_replay_under_another_phrase_fails(cast, prompt):
    assert check(cast, speaker, prompt=prompt).reason is Reason.WRONG_WORDS


def test_a_stranger_who_says_the_phrase_fails(cast):
    assert cast.verify(A, clip_path("intruder"), prompt=CAST_PHRASE).reason is Reason.OTHER_FACE


def test_a_photo_moved_in_step_with_the_words_fails(cast):
    opening = mouth_opening(SPEECH)

    def draw(time_s):
        move = np.array([[1, 0, 9 * np.sin(3 * time_s)], [0, 1, 30 * opening(time_s)]])
        return cv2.warpAffine(speaker(0), move, (640, 480), borderMode=cv2.BORDER_REPLICATE)

    assert check(cast, draw).reason is Reason.LIPS


@pytest.mark.parametrize("holes", [[np.s_[250:, :]], [np.s_[290:335, 270:370], np.s_[:250, :]]])
def test_a_photo_with_holes_fails(cast, holes):
    """One hides the eyes alone, and one the jaw and cheeks alone."""

    def draw(time_s):
        picture = speaker(0).copy()
        for hole in holes:
            picture[hole] = speaker(time_s)[hole]
        return np.roll(picture, round(8 * np.sin(2 * time_s)), 1)

    assert check(cast, draw).reason is Reason.LIPS


def test_a_frozen_frame_fails_though_a_starved_codec_makes_it_shimmer(cast, tmp_path):
    path = write(tmp_path / "frozen.mp4", Clip(SPEECH, lambda _: speaker(0), 30), video_options={"b": "30k", "g": "15"})
    assert cast.verify(A, path, prompt=CAST_PHRASE).reason in (Reason.LIPS, Reason.UNCLEAR)


def test_dubbed_video_fails(cast):
    assert check(cast, film("visit")).reason is Reason.LIPS
    assert check(cast, lambda time_s: speaker(4 - time_s)).reason is Reason.LIPS


def test_the_picture_may_be_late_within_bounds(cast):
    assert check(cast, lambda time_s: speaker(time_s - 0.3))
    assert check(cast, lambda time_s: speaker(time_s - 0.7)).reason is Reason.LIPS


def test_a_louder_talker_is_left_out_while_the_lips_are_still(cast):
    talk = 4 * sound("b", 2.4)[RATE // 2 :]
    assert check(cast, lambda t: speaker(t - len(talk) / RATE), np.concatenate([talk, SPEECH])).reason not in (
        Reason.WRONG_WORDS,
        Reason.LIPS,
    )


def test_the_face_must_be_one_and_in_view_throughout(cast):
    assert not check(cast, lambda t: speaker(t, "intruder" if 1.2 < t < 2 else "login"))
    assert not check(cast, lambda t: speaker(t) * (not 1.2 < t < 1.9))
    both = check(cast, lambda t: np.hstack([speaker(t, name)[:, 160:480] for name in ("login", "intruder")]))
    assert both.reason is Reason.TWO_FACES


def test_speech_can_be_for_liveness_only(home):
    site = Authenticator(match_voice=False, false_accept_rate=1e-3)
    assert site.enroll(A, clip_path("a")).speech_s == 0
    assert set(site.record(A).versions) == {"face", lips.NAME}
    assert check(site, speaker)
    assert not check(site, speaker, prompt="8 0 3 3 6 4")
    assert not site.verify(A, clip_path("intruder"), prompt=CAST_PHRASE)


def test_real_logins(shared, home):
    with (shared / "data/talking.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["person"] == "s1" and "light" not in row["file"]]
    site, paths = Authenticator(), [shared / "data" / row["file"] for row in rows]
    site.enroll("s1", paths[:10])
    assert sum(site.verify("s1", path, prompt=sentence(path)).accepted for path in paths[10::4]) >= 18
    assert not any(site.verify("s1", path, prompt=sentence(paths[n + 50])) for n, path in enumerate(paths[10:15]))
