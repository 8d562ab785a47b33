from dataclasses import replace

import numpy as np
import pytest
from streamauth_assets.training.clips import Clip
from support import RATE, A, B, clip, decide, film, readings, sound
from support.batches import between, in_blocks

from streamauth import Reason
from streamauth.core.cast import clip_path
from streamauth.core.chunks import Batch, Picture
from streamauth.engine.decision import Policy
from streamauth.engine.engine import Engine
from streamauth.engine.gallery import Gallery
from streamauth.engine.loop import run


def numbers(seen):
    return [(r.time_s, r.reason, r.scores.tolist(), r.weights.tolist(), r.coverage.tolist()) for r in seen]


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


def test_the_score_forgets_a_voice(cast):
    speech = np.concatenate([sound("visit", 3), sound("b", 11)])
    seen = readings(cast, Clip(speech, film("visit"), 30), A)
    assert between(seen, 2.9, 3)[0].accepted
    assert seen[-1].reason is Reason.OTHER_VOICE


def test_sound_in_blocks_gives_the_same_evidence_and_still_a_score_per_frame(cast):
    blocked, plain = cast.engine(A), cast.engine(A)
    plain.frontend.in_blocks = False
    seen = [list(run(clip(), engine)) for engine in (blocked, plain)]
    assert blocked.totals()[0] == pytest.approx(plain.totals()[0], rel=0.03)
    assert len(seen[0]) == len(seen[1]) == 144


def test_a_person_enrolled_twice_is_not_guessed_at(site):
    site.enroll("Twin", clip_path("a"), twin=True)
    assert not site.identify(clip_path("visit"))
    assert site.identify(clip_path("visit")).reason is Reason.AMBIGUOUS
    assert site.verify("Twin", clip_path("visit"))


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
    gallery = Gallery(cast.pipeline.streams, cast.templates.load(None))
    first = gallery.scorers[0]
    gallery.scorers = (replace(first, score=lambda features: first.score(features) * np.nan), *gallery.scorers[1:])
    engine = Engine(gallery, Policy())
    with pytest.raises(ValueError, match="not a number"):
        [reading for batch in clip() for reading in engine.push(batch)]
