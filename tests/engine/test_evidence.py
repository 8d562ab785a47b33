"""Evidence means what it says: how streams join, what each modality must give, and what a calibration is fitted on."""

import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from streamauth_assets.training.clips import Clip
from support import RATE, A, clip, film, readings, sound

from streamauth import Authenticator, Reason
from streamauth.engine.decision import Policy
from streamauth.engine.engine import Engine
from streamauth.engine.gallery import Gallery
from streamauth.engine.loop import run
from streamauth.engine.pooling import CORRELATION, Pool, stream_weights
from streamauth.evaluation.calibrating import evidence_in, observations
from streamauth.streams.calibration import Calibration


def pooled(*streams):
    """Each is (modality, strength, evidence), and has data unless its evidence is None."""
    made = [
        SimpleNamespace(
            modality=modality, calibration=Calibration((1, 0, 0, 0, 0, 0), strength**2) if strength else None
        )
        for modality, strength, _ in streams
    ]
    evidence = np.array([[math.nan if found is None else found] for *_, found in streams], float)
    return Pool(made)(evidence, tuple(found is not None for *_, found in streams))[:, 0].tolist()


def test_a_much_weaker_stream_does_not_drag_a_strong_one_down():
    assert pooled(("face", 1, -9), ("face", 20, 12), ("voice", 4, 3)) == pytest.approx([12, 3])


def test_a_stream_with_no_data_or_no_calibration_has_no_say():
    assert pooled(("face", 4, 5), ("face", 20, None), ("face", 0, 99), ("voice", 4, None)) == pytest.approx([5, 0])


def test_a_stream_of_both_modalities_counts_once():
    assert pooled(("both", 5, 8)) == pytest.approx([4, 4])


def test_the_engine_counts_a_stream_of_both_modalities_once(site):
    last = readings(Authenticator(streams=["paper-joined"]), clip(), A)[-1]
    assert last.scores[0] == pytest.approx(last.evidence[0, 0])
    assert last.scores[0] != 0


@given(st.lists(st.floats(0.1, 30), min_size=1, max_size=5))
def test_pooled_evidence_is_a_likelihood_ratio_and_no_weaker_than_the_best_stream(strengths):
    weights, spreads = stream_weights(tuple(strengths)), np.sqrt(2 * np.array(strengths))
    covariance = np.outer(spreads, spreads) * (CORRELATION + (1 - CORRELATION) * np.eye(len(strengths)))
    assert weights.min() >= 0
    assert weights @ covariance @ weights == pytest.approx(2 * weights @ strengths)
    assert weights @ strengths >= max(strengths) - 1e-9


def with_evidence(site, face, voice, source=None):
    """The readings of a visit in which each stream's evidence is held at a given value."""
    engine = site.engine(A)
    for state, value in zip(engine.fusion.states, (face, voice), strict=True):
        state.evidence = lambda whole, s=state, value=value: np.full(1, float(value) if s.seconds(whole) else 0)
    return list(run(source or clip(), engine))


@pytest.mark.parametrize(
    ("face", "voice", "reason"),
    [(20, -0.3, Reason.MATCH), (50, -4, Reason.OTHER_VOICE), (1, 50, Reason.UNSURE), (5, 1, Reason.UNSURE)],
)
def test_an_unsure_voice_passes_with_a_sure_face_but_neither_carries_the_other(cast, face, voice, reason):
    seen = with_evidence(cast, face, voice)
    assert seen[-1].reason is reason
    assert any(reading.accepted for reading in seen) == (reason is Reason.MATCH)


def test_an_unsure_voice_is_heard_for_longer_than_a_sure_one(cast):
    sure, unsure = (next(r.time_s for r in with_evidence(cast, 30, voice) if r.accepted) for voice in (8, -0.3))
    assert unsure > sure + 0.4


def test_a_sure_face_in_silence_is_refused(cast):
    hiss = np.random.default_rng(0).normal(0, 0.003, 4 * RATE)
    assert not any(reading.accepted for reading in with_evidence(cast, 50, 50, Clip(hiss, film("visit"), 30)))


def test_a_calibration_is_fitted_on_the_fading_sums_that_decide(cast):
    speech = np.concatenate([sound("visit", 4), sound("stranger", 4)])
    made, engine = Clip(speech, film("visit"), 10), cast.engine(A)
    found, last = observations(made, engine, A, A), readings(cast, made, A)[-1]
    for s, stream in enumerate(cast.pipeline.streams):
        evidence = evidence_in(found[s][-1], stream.calibration)
        share = engine.fusion.states[s].observed()[3]
        assert np.minimum(evidence, evidence * share) == pytest.approx(last.evidence[s], abs=1e-6)


def test_pooling_never_lifts_a_cap(cast):
    streams = [type(stream)() for stream in cast.pipeline.streams[:1] * 2]
    for stream in streams:
        stream.calibration = replace(cast.pipeline.streams[0].calibration, limit=3)
    engine = Engine(Gallery(streams, cast.templates.load(None)), Policy(match_voice=False))
    assert max(reading.score for reading in run(clip(), engine)) == pytest.approx(3)


def test_the_mouth_is_the_papers_stream_and_not_a_default(site):
    assert [stream.name for stream in site.pipeline.streams] == ["face", "voice"]
    assert readings(Authenticator(streams=["mouth"]), clip())[-1].evidence[0].argmax() == 0
