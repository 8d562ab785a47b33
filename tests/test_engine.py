import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from numba.core.dispatcher import Dispatcher
from support import RATE, A, B, clip, decide, film, frames, python, readings, sound, write

from streamauth import Reason
from streamauth.capture.recording import Recording
from streamauth.chunks import Batch, Picture, Sound
from streamauth.engine.engine import Engine
from streamauth.engine.gallery import Gallery
from streamauth.engine.policy import Policy
from streamauth.reasons import MISMATCHES
from streamauth.runtime.loop import run
from streamauth.simulation.clips import Clip
from streamauth.simulation.script import COVERED_S, NOISY_S, clip_path

BLACK = np.zeros((480, 640, 3), np.uint8)


def numbers(seen):
    return [(r.time_s, r.reason, r.scores.tolist(), r.weights.tolist(), r.coverage.tolist()) for r in seen]


def between(seen, start_s, end_s):
    found = [reading for reading in seen if start_s <= reading.time_s < end_s]
    assert found
    return found


def in_blocks(made, block, gap=(1.0, 1.4)):
    """The same data in other portions, with a stretch that has no frames."""
    pictures = [p for batch in made for p in batch.pictures if not gap[0] < p.time_s < gap[1]]
    for start in range(0, len(made.sound), block):
        piece = Sound(start / RATE, made.sound[start : start + block])
        yield Batch(piece.end_s, [p for p in pictures if piece.start_s <= p.time_s < piece.end_s], [piece])


@pytest.mark.parametrize("block", [37, 160, 1000, 10**6])
def test_block_size_does_not_change_a_reading(cast, block):
    made = clip(seconds=2.5)
    expected = readings(cast, in_blocks(made, 512))
    assert any(reading.accepted for reading in expected)
    assert numbers(readings(cast, in_blocks(made, block))) == numbers(expected)


def test_later_input_never_changes_an_earlier_reading(cast):
    speech = np.concatenate([sound("visit")[: 2 * RATE], sound("stranger", 1)])
    changed = Clip(speech, lambda t: film("visit" if t < 2 else "stranger")(t), 30)
    one, other = (readings(cast, in_blocks(made, 10**6)) for made in (clip(seconds=3), changed))
    assert numbers(between(one, 0, 2)) == numbers(between(other, 0, 2))
    assert numbers(one) != numbers(other)


def test_every_frame_gets_a_reading_and_the_score_rises_with_speech(cast):
    seen = readings(cast, clip())
    assert [reading.scene.picture is not None for reading in seen] == [True] * 144
    assert between(seen, 0.3, 0.4)[0].reason is Reason.NO_SPEECH
    assert between(seen, 0.3, 0.4)[0].score + 3 < seen[-1].score
    assert seen[-1].person == A


@pytest.mark.parametrize(
    ("face", "voice", "reason"),
    [
        ("stranger", "b", Reason.UNKNOWN),
        ("visit", "b", Reason.OTHER_VOICE),
        ("stranger", "visit", Reason.OTHER_FACE),
    ],
)
def test_both_face_and_voice_must_agree(cast, face, voice, reason):
    result = decide(cast, clip(face, voice))
    assert (result.accepted, result.person, result.reason) == (False, None, reason)


def test_one_persons_face_with_anothers_voice_is_neither(cast):
    assert not decide(cast, clip("a", "b"), name=None)
    assert decide(cast, clip("b"), name=None).person == B


def test_weights_follow_the_noise_and_the_cover_and_the_score_outlasts_both(cast):
    seen = readings(cast, Recording(clip_path("visit")), A)
    voice = seen[0].streams.index("voice")

    def voice_weight(start_s, end_s):
        return np.mean([r.weights[voice, 0] for r in between(seen, start_s, end_s) if r.coverage[voice, 0]])

    covered = (COVERED_S[0] + 0.6, COVERED_S[1] - 0.2)
    assert voice_weight(NOISY_S[0] + 0.5, NOISY_S[1]) < voice_weight(1, NOISY_S[0]) - 0.03
    assert voice_weight(*covered) == pytest.approx(1)
    assert all(r.score > r.threshold and not r.accepted for r in between(seen, *covered))
    assert all(r.accepted for r in between(seen, COVERED_S[1] + 0.5, COVERED_S[1] + 1.5))


def test_the_score_starts_afresh_when_the_face_is_gone_for_long(cast):
    speech = np.concatenate([sound("visit", 3), np.zeros(4 * RATE, "f4")])
    seen = readings(cast, Clip(speech, lambda t: BLACK if 3 < t < 6 else film("visit")(t), 30), A)
    assert between(seen, 4.4, 4.5)[0].score > 9
    assert between(seen, 5.5, 5.6)[0].score == 0
    assert not any(reading.accepted for reading in between(seen, 3.3, 7))


@pytest.mark.parametrize("hidden_s", [0, 0.1, 1])
def test_whoever_replaces_the_face_inherits_nothing(cast, hidden_s):
    def draw(time_s):
        return film("visit")(time_s) if time_s < 3 else BLACK if time_s < 3 + hidden_s else film("stranger")(time_s)

    seen = readings(cast, Clip(sound("visit", 6), draw, 30), A)
    assert between(seen, 2.9, 3)[-1].accepted
    assert not any(r.accepted for r in between(seen, 3 + hidden_s, 6) if r.scene.landmarks is not None)
    assert any(r.scene.is_afresh for r in between(seen, 3 + hidden_s, 3.9 + hidden_s))
    assert seen[-1].reason in MISMATCHES


def test_the_score_forgets_a_voice(cast):
    speech = np.concatenate([sound("visit", 3), sound("b", 9)])
    seen = readings(cast, Clip(speech, film("visit"), 30), A)
    assert between(seen, 2.9, 3)[0].accepted
    assert seen[-1].reason is Reason.OTHER_VOICE


@pytest.mark.parametrize(
    ("gain", "hiss", "reason"), [(0, 0, Reason.SILENT), (2e-4, 0, Reason.SILENT), (0, 0.02, Reason.NO_SPEECH)]
)
def test_silence_and_plain_noise_are_no_evidence(cast, gain, hiss, reason):
    speech = gain * sound("visit") + np.random.default_rng(0).normal(0, hiss, len(sound("visit")))
    assert decide(cast, Clip(speech, film("visit"), 30)).reason is reason


def test_sound_in_blocks_gives_the_same_evidence_and_still_a_score_per_frame(cast):
    blocked, plain = cast.engine(A), cast.engine(A)
    plain.senses.in_blocks = False
    seen = [list(run(clip(), engine)) for engine in (blocked, plain)]
    assert blocked.totals()[0] == pytest.approx(plain.totals()[0], rel=0.03)
    assert len({reading.score for reading in seen[0]}) == len(seen[0]) == len(seen[1])


def test_hum_and_an_offset_do_not_matter(cast):
    hum = 0.2 + 0.02 * np.sin(2 * np.pi * 50 * np.arange(len(sound("visit"))) / RATE)
    assert decide(cast, Clip(sound("visit") + hum, film("visit"), 30))
    assert decide(cast, Clip(hum, film("visit"), 30)).reason is Reason.NO_SPEECH


@pytest.mark.parametrize(("picture", "reason"), [(BLACK, Reason.TOO_DARK), (BLACK + 128, Reason.NO_FACE)])
def test_a_blank_picture_is_refused(cast, picture, reason):
    assert decide(cast, Clip(sound("visit"), lambda _: picture, 30)).reason is reason


@pytest.mark.parametrize("options", [{"crf": "18"}, {"crf": "34", "g": "12"}, {"b": "60k", "g": "30"}])
def test_a_frozen_frame_is_refused_however_it_is_compressed(cast, tmp_path, options):
    frozen = Clip(sound("visit"), lambda _: frames("visit")[20], 30)
    assert cast.verify(A, write(tmp_path / "frozen.mp4", frozen, video_options=options)).reason is Reason.FROZEN


def test_two_faces_pause_the_attempt(cast):
    both = Clip(sound("visit"), lambda t: np.hstack([film(name)(t)[:, 160:480] for name in ("visit", "stranger")]), 30)
    seen = readings(cast, both, A)
    assert {reading.reason for reading in seen} == {Reason.TWO_FACES}


def test_tracking_does_not_drift(cast):
    first, *_, last = (
        r.scene.landmarks for r in readings(cast, Clip(sound("visit"), lambda _: frames("visit")[0], 30))
    )
    assert np.abs(last - first).max() < 5


def test_a_person_enrolled_twice_is_not_guessed_at(site):
    site.enroll("Twin", clip_path("a"), twin=True)
    assert not site.identify(clip_path("visit"))
    assert site.identify(clip_path("visit")).reason is Reason.AMBIGUOUS
    assert site.verify("Twin", clip_path("visit"))


@pytest.mark.parametrize("rate_hz", [10, 60])
def test_any_frame_rate(cast, rate_hz):
    assert decide(cast, Clip(sound("visit"), film("visit"), rate_hz))


def test_a_grey_camera_whose_every_other_frame_is_unlit(cast):
    def draw(time_s):
        lit = cv2.cvtColor(cv2.cvtColor(film("visit")(time_s), cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        return lit if round(time_s * 30) % 2 else lit // 40

    assert decide(cast, Clip(sound("visit"), draw, 30))


def test_empty_batches_move_time_on_and_a_fault_accepts_nobody(cast):
    engine = cast.engine(A)
    seen = [reading for batch in clip(seconds=3) for reading in engine.push(batch)]
    assert seen[-1].accepted
    (faulty,) = engine.push(Batch(3, [Picture(3, film("visit")(3))], fault="Unplugged."))
    assert (faulty.accepted, faulty.explanation) == (False, "Unplugged.")
    later = list(engine.push(Batch(6)))
    assert (later[-1].reason, later[-1].score) == (Reason.NO_PICTURE, 0)
    assert len(list(engine.push(Batch(86400)))) < 5


def test_the_threshold_rises_with_the_gallery_and_with_time(cast):
    alone, both = readings(cast, clip(seconds=1), A), readings(cast, clip(seconds=1))
    assert alone[0].threshold == pytest.approx(3.719**2 / 2, abs=0.01)
    assert both[0].threshold == pytest.approx(3.891**2 / 2, abs=0.01)
    assert alone[-1].threshold > alone[0].threshold


def test_a_score_that_is_not_a_number_ends_the_attempt(cast):
    gallery = Gallery(cast.rig.streams, cast.roster.templates(None))
    first = gallery.scorers[0]
    gallery.scorers = (replace(first, score=lambda features: first.score(features) * np.nan), *gallery.scorers[1:])
    engine = Engine(gallery, Policy())
    with pytest.raises(ValueError, match="not a number"):
        [reading for batch in clip() for reading in engine.push(batch)]


def test_warming_up_leaves_no_kernel_to_compile_during_capture(site):
    assert python(__file__).stdout.strip() == "[]"


def compiled():
    modules = [module for name, module in sys.modules.items() if name.startswith("streamauth")]
    kernels = [value for module in modules for value in vars(module).values() if isinstance(value, Dispatcher)]
    return {f"{kernel.__name__}{signature}" for kernel in kernels for signature in kernel.signatures}


if __name__ == "__main__":
    from streamauth import Authenticator
    from streamauth.runtime.warmup import warm_up

    warmed = Authenticator()
    warm_up(warmed.engine())
    before = compiled()
    readings(warmed, Recording(clip_path("visit")))
    for size in (37, 5000):
        readings(warmed, in_blocks(clip(), size))
    print(sorted(compiled() - before))
