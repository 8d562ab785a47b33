"""The weights, as the engine gives them, and how they act."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from streamauth_assets.training.clips import Clip
from support import RATE, A, clip, decide, film, readings, sound
from support.batches import between

from streamauth import Authenticator, Reason
from streamauth.capture.recording import Recording, read_sound
from streamauth.core.cast import COVERED_S, clip_path
from streamauth.engine.engine import Engine
from streamauth.engine.loop import run
from streamauth.scoring.weights import RULES, FusionRule, normalised

FACE, VOICE = 0, 1


def under(site, rule, source, name=A):
    engine = site.engine(name)
    return list(run(source, Engine(engine.gallery, replace(engine.policy, rule=rule))))


def constant(face):
    return FusionRule(lambda coverage, _, active: normalised(np.array([[face], [1 - face]]), active))


def test_the_plotted_weight_is_the_streams_part_in_the_score(cast):
    even, tilted = (under(cast, constant(face), clip(seconds=3)) for face in (0.5, 0.9))
    n = max(n for n, reading in enumerate(even) if reading.weights.all())
    weighed = tilted[n].weights[:, 0] / even[n].weights[:, 0]
    assert weighed[VOICE] / weighed[FACE] == pytest.approx(share := 0.1 / 0.9 / 0.75)
    assert tilted[n].evidence[VOICE, 0] / even[n].evidence[VOICE, 0] == pytest.approx(share, abs=0.05)
    assert tilted[n].evidence[FACE, 0] == pytest.approx(even[n].evidence[FACE, 0])
    assert tilted[n].score == pytest.approx(tilted[n].evidence.sum())


def test_no_weight_discounts_evidence_against_someone(cast):
    even, tilted = (under(cast, constant(face), clip("b", "visit", 2))[-1] for face in (0.5, 0.1))
    assert tilted.evidence[FACE, 0] < 0.7 * even.evidence[FACE, 0] < -1


def test_a_stream_that_adds_nothing_has_no_weight(site):
    last = readings(Authenticator(streams=["face", "mouth", "voice"]), clip(seconds=2), A)[-1]
    assert (last.weights[1, 0], last.coverage[1, 0] > 0) == (0, True)


def test_a_cover_gives_the_voice_all_the_weight_and_accepts_nobody(cast):
    seen = readings(cast, Recording(clip_path("visit")), A)
    covered = between(seen, COVERED_S[0] + 0.6, COVERED_S[1] - 0.2)
    assert {r.weights[VOICE, 0] for r in covered if r.coverage[VOICE, 0]} == {1}
    assert all(r.score > r.threshold and not r.accepted for r in covered)
    assert all(r.accepted for r in between(seen, COVERED_S[1] + 0.5, COVERED_S[1] + 1.5))


def test_a_long_attempt_keeps_what_leaves_the_recent_frames(cast):
    short, long = cast.engine(A), cast.engine(A)
    for engine, seconds in ((short, 9.6), (long, 28.8)):
        list(run(Clip(sound("visit", seconds), film("visit"), 8), engine))
    assert long.totals()[1] == pytest.approx(short.totals()[1], rel=0.15)


def test_someone_who_is_drowned_out_is_told_so(cast):
    speech = sound("visit") / 4
    noise = np.convolve(np.random.default_rng(0).normal(size=len(speech)), np.ones(8), "same")
    drowned = Clip(speech + noise * 3.2 * speech.std() / noise.std(), film("visit"), 15)
    assert decide(cast, drowned).reason is Reason.TOO_NOISY


@pytest.fixture(scope="module")
def talk(shared, s1):
    """Ten seconds of a real person, without the silence around each sentence."""
    paths = s1[1][:5]
    pictures = [picture.pixels for path in paths for picture in list(Recording(path).pictures())[10:60]]
    return np.concatenate([read_sound(path)[6400:38400] for path in paths]), pictures


def spoiled(talk, shared, harm):
    """From 4 to 7 seconds."""
    speech, pictures = talk
    added = {
        "noise": np.convolve(np.random.default_rng(0).normal(size=len(speech)), np.ones(12), "same"),
        "talker": 2 * np.resize(read_sound(sorted(shared.glob("data/voices-days/**/*.opus"))[0])[8000:], len(speech)),
    }.get(harm)
    if added is not None:
        during = abs(np.arange(len(speech)) / RATE - 5.5) < 1.5
        speech = speech + during * added * speech.std() / added.std() * (1 + (harm == "talker"))
    change = {
        "blur": lambda pixels: cv2.GaussianBlur(pixels, (0, 0), 5),
        "hand": lambda pixels: cv2.ellipse(pixels.copy(), (162, 216), (40, 24), 10, 0, 360, (130, 155, 205), -1),
    }.get(harm, lambda pixels: pixels)
    return Clip(speech, lambda t: change(pictures[round(t * 25)]) if 4 < t < 7 else pictures[round(t * 25)])


@pytest.mark.parametrize(
    ("harm", "stream", "most"),
    [("noise", VOICE, 0.5), ("talker", VOICE, 0.6), ("blur", FACE, 0.6), ("hand", FACE, 0.8)],
)
def test_damage_moves_coverage_deviation_and_weight_within_a_second(shared, s1, talk, harm, stream, most):
    seen = [r for r in readings(s1[0], spoiled(talk, shared, harm), "s1") if r.coverage[VOICE, 0]]
    before, during, after = (
        np.mean(
            [(r.weights[stream, 0], r.coverage[stream, 0], r.deviation[stream, 0]) for r in between(seen, *span)], 0
        )
        for span in ((1, 4), (4.8, 5.5), (8, 10))
    )
    assert (during[:2] < most * before[:2]).all()
    assert during[2] > before[2] + 1
    assert after[0] > 0.85 * before[0]


def test_under_a_second_talker_the_weights_keep_more_of_the_voice(shared, s1, talk):
    made = spoiled(talk, shared, "talker")
    ours, fixed = (between(under(s1[0], RULES[rule], made, "s1"), 6.8, 7)[-1] for rule in ("reliability", "fixed"))
    assert ours.evidence[VOICE, 0] > 1.1 * fixed.evidence[VOICE, 0]
