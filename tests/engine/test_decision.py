"""Each condition of the decision, by itself."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamauth import Reason, Result
from streamauth.engine.decision import Evidence, History, Policy, decide, explain
from streamauth.engine.frontend import Scene

SCENE = Scene(0, None, None, -50, True, None, None, "", has_moved=True, is_afresh=False)
ALONE, AMONG_TWO = 3.71902**2 / 2, 3.89059**2 / 2
FACE_ONLY = Policy(match_voice=False)


def evidence(*people, face_s=3.0, speech_s=3.0, **more):
    """Each person is (face, voice)."""
    return Evidence(np.array(people, float).reshape(-1, 2).T.copy(), face_s, speech_s, **more)


def reason(given, policy=None, elapsed_s=0, **scene):
    return decide(given, replace(SCENE, **scene), policy or Policy(), given.modalities.shape[1], elapsed_s).reason


@pytest.mark.parametrize(
    ("face", "voice", "expected"),
    [
        (ALONE - 0.99, 1, Reason.MATCH),
        (ALONE - 1.01, 1, Reason.UNSURE),
        (3.3, 50, Reason.MATCH),
        (3.29, 50, Reason.UNSURE),
        (50, -0.8, Reason.MATCH),
        (50, -0.81, Reason.UNSURE),
        (50, -1.5, Reason.UNSURE),
        (50, -1.51, Reason.OTHER_VOICE),
        (-1.5, 50, Reason.UNSURE),
        (-1.51, 50, Reason.OTHER_FACE),
        (-1.51, -1.5, Reason.OTHER_FACE),
        (-1.51, -1.51, Reason.UNKNOWN),
    ],
)
def test_the_sum_the_face_and_the_voice_each_have_a_bar(face, voice, expected):
    assert reason(evidence((face, voice))) is expected


@pytest.mark.parametrize(("speech_s", "bar"), [(0.6, 0.95), (1, 0.45), (2, -0.8), (9, -0.8)])
def test_a_voice_that_was_heard_briefly_must_give_more(speech_s, bar):
    assert reason(evidence((50, bar + 0.01), speech_s=speech_s)) is Reason.MATCH
    assert reason(evidence((50, bar - 0.01), speech_s=speech_s)) is Reason.UNSURE


@pytest.mark.parametrize(
    ("changes", "scene", "expected"),
    [
        ({}, {"fault": "Unplugged."}, Reason.DEVICE),
        ({}, {"picture_trouble": Reason.TWO_FACES}, Reason.TWO_FACES),
        ({}, {"sound_trouble": Reason.SILENT}, Reason.SILENT),
        ({}, {"has_moved": False}, Reason.UNSURE),
        ({"face_s": 0.44}, {}, Reason.UNSURE),
        ({"speech_s": 0.59}, {}, Reason.UNSURE),
        ({"speech_s": 0.59}, {"is_speaking": False}, Reason.NO_SPEECH),
        ({"speech_s": 0.59}, {"is_speaking": False, "level_db": -31}, Reason.TOO_NOISY),
        ({"speech_s": 0.59}, {"is_speaking": False, "level_db": -32}, Reason.NO_SPEECH),
        ({"is_one_sided": True}, {}, Reason.ONE_SIDED),
    ],
)
def test_an_obstacle_rules_out_everyone_whatever_their_scores(changes, scene, expected):
    verdict = decide(evidence((50, 50), **changes), replace(SCENE, **scene), Policy(), 1)
    assert (verdict.reason, verdict.passing.tolist()) == (expected, [False])


def test_noise_shrinks_the_doubt_that_a_voice_is_allowed():
    assert reason(evidence((50, -0.19), clarity=0.125)) is Reason.MATCH
    assert reason(evidence((50, -0.21), clarity=0.125)) is Reason.TOO_NOISY
    assert Policy().support(1, 0.125) == (3.3, pytest.approx(0.45 / 4))


@pytest.mark.parametrize(
    ("face", "clarity", "expected"),
    [
        (9, 0.34, Reason.TOO_NOISY),
        (9, 0.35, Reason.OTHER_VOICE),
        (-9, 0.34, Reason.OTHER_FACE),
        (-9, 0.35, Reason.UNKNOWN),
    ],
)
def test_a_voice_that_is_drowned_out_is_not_called_somebody_elses(face, clarity, expected):
    assert reason(evidence((face, -9), clarity=clarity)) is expected


def test_the_least_face_and_speech_are_enough():
    assert reason(evidence((50, 50), face_s=0.45, speech_s=0.6), is_speaking=False) is Reason.MATCH


def test_with_nobody_enrolled_nobody_leads():
    verdict = decide(evidence(), SCENE, Policy(), 0)
    assert (verdict.reason, verdict.leader, verdict.threshold) == (Reason.NOBODY, None, pytest.approx(ALONE, abs=1e-4))


def test_the_face_alone_needs_no_sound_and_meets_markovs_bound():
    def alone(face):
        return reason(evidence((face, 0), speech_s=0), FACE_ONLY, sound_trouble=Reason.NO_SOUND)

    assert (alone(math.log(1e4) + 0.01), alone(math.log(1e4) - 0.01)) == (Reason.MATCH, Reason.UNSURE)
    assert FACE_ONLY.support(0, 1) == (0, -math.inf)


def test_the_best_person_leads_and_must_be_clear_of_any_other_who_passes():
    verdict = decide(evidence((0, 0), (20, 1), (17, 1)), SCENE, Policy(), 2)
    assert (verdict.reason, verdict.leader, verdict.passing.tolist()) == (Reason.MATCH, 1, [False, True, True])
    assert (verdict.scores.tolist(), verdict.threshold) == ([0, 21, 18], pytest.approx(AMONG_TWO, abs=1e-4))
    assert reason(evidence((20, 1), (17.01, 1))) is Reason.AMBIGUOUS
    assert reason(evidence((20, 1), (1, 19.9))) is Reason.MATCH
    assert reason(evidence((9, 1), (50, -9))) is Reason.OTHER_VOICE


@pytest.mark.parametrize("person", [(ALONE - 1, 1), (3.3, 50), (50, -0.8)])
def test_every_bar_rises_as_an_attempt_goes_on(person):
    for extra, expected in ((0.01, Reason.MATCH), (-0.01, Reason.UNSURE)):
        raised = np.add(person, (2 * math.log(2) + extra) * np.eye(2)[int(person[1] < 0)])
        assert reason(evidence(raised), elapsed_s=30) is expected
        assert reason(evidence(raised), Policy(longest_s=30), elapsed_s=900) is expected
    assert decide(evidence(person), SCENE, Policy(), 1, 30).threshold == pytest.approx(ALONE + 2 * math.log(2), 1e-5)


@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_evidence_that_is_no_number_is_an_error(value):
    with pytest.raises(ValueError, match="not a number"):
        reason(evidence((50, 1), (value, 1)))


def test_a_stored_sample_is_decided_on_its_evidence_alone():
    assert decide(evidence((ALONE + 0.01, 0)), None, Policy(), 1).reason is Reason.MATCH
    assert decide(evidence((50, 1), is_one_sided=True), None, Policy(), 1).reason is Reason.ONE_SIDED


def history(picture=(None,), sound=(None,), has_moved=True, loud=0):
    return History(Counter(picture), Counter(sound), loud, has_moved)


DARK, SILENT = Reason.TOO_DARK, Reason.SILENT


@pytest.mark.parametrize(
    ("whole", "met", "expected"),
    [
        (evidence(), history(), Reason.NOBODY),
        (evidence((0, 0), face_s=0), history(), Reason.NO_PICTURE),
        (evidence((0, 0), face_s=0), history([None, None, DARK]), DARK),
        (evidence((0, 0), speech_s=0.59), history(sound=[SILENT, SILENT, None]), SILENT),
        (evidence((0, 0), speech_s=0.59), history(sound=[SILENT, None]), Reason.NO_SPEECH),
        (evidence((0, 0), speech_s=0), history(sound=[None] * 4, loud=3), Reason.TOO_NOISY),
        (evidence((0, 0), speech_s=0), history(sound=[None] * 4, loud=2), Reason.NO_SPEECH),
        (evidence((0, 0), speech_s=0.6), history(), Reason.UNSURE),
        (evidence((0, 0)), history(has_moved=False), Reason.FROZEN),
        (evidence((0, 0)), history([None, Reason.FROZEN], has_moved=False), Reason.FROZEN),
        (evidence((0, 0)), history([DARK], has_moved=False), DARK),
        (evidence((-9, 0)), history([DARK], has_moved=False), Reason.OTHER_FACE),
        (evidence((-9, 0)), history(has_moved=False), Reason.OTHER_FACE),
        (evidence((0, 0)), history([None, DARK, DARK]), DARK),
        (evidence((0, 0)), history([None, DARK]), Reason.UNSURE),
        (evidence((0, 0), clarity=0.2), history([None, DARK, DARK]), DARK),
        (evidence((0, 0), clarity=0.2), history([None, DARK]), Reason.TOO_NOISY),
        (evidence((-9, 0), (9, -9), (-9, -9)), history(), Reason.OTHER_VOICE),
    ],
)
def test_a_refusal_is_explained_by_the_whole_attempt(whole, met, expected):
    assert explain(whole, met, Policy()) is expected


def test_the_history_keeps_what_was_met_at_any_moment():
    met = History()
    met.add(replace(SCENE, has_moved=False, picture_trouble=DARK), Reason.UNSURE)
    assert (met.has_moved, met.was_ambiguous) == (False, False)
    met.add(replace(SCENE, sound_trouble=SILENT), Reason.AMBIGUOUS)
    met.add(replace(SCENE, has_moved=False, picture_trouble=DARK, sound_trouble=SILENT), Reason.UNSURE)
    assert (met.picture, met.sound, met.has_moved) == ({DARK: 2, None: 1}, {SILENT: 2, None: 1}, True)
    for level_db, is_speaking in ((-31, False), (-31, False), (-32, False), (-9, True)):
        met.add(replace(SCENE, level_db=level_db, is_speaking=is_speaking), Reason.UNSURE)
    assert met.loud == 2
    assert explain(evidence((9, 0)), met, Policy()) is Reason.AMBIGUOUS


@given(st.booleans(), st.none() | st.sampled_from(Reason))
def test_a_later_check_can_only_add_a_refusal(accepted, objection):
    result = Result(accepted, "A" if accepted else None, 9, 7, 1, Reason.MATCH if accepted else Reason.UNSURE)
    after = result.vetoed(objection)
    assert (after.accepted, after.person is not None) == (accepted and objection is None,) * 2
