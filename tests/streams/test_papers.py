from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.fft import dct
from support import A, clip, readings, sound

from streamauth import Authenticator
from streamauth.audio.spectrum import mel_power
from streamauth.audio.speech import SpeechAnalyser
from streamauth.scoring.mllt import mllt
from streamauth.streams.papers.features import paper_cepstra, sample_features
from streamauth.streams.papers.normalising import Gaussianiser
from streamauth.streams.papers.reliability import PAPER_STREAMS

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def test_23_cepstra_from_24_filters_without_c0():
    frames = SpeechAnalyser()(sound("a"))
    literal = dct(np.log(mel_power(frames.spectra[frames.is_speech], 24)), norm="ortho")[:, 1:]
    assert literal.shape[1] == 23
    np.testing.assert_allclose(paper_cepstra(frames), literal, atol=1e-3)


@given(seeds, st.integers(1, 40))
def test_gaussianisation_is_literal_and_causal(rng, cut):
    frames, centred, literal = rng.exponential(3, (40, 1)).astype("f4"), [], []
    for n, (value,) in enumerate(frames):
        centred.append(value - frames[max(n - 9, 0) : n + 1].mean())
        rank = sum(each < centred[-1] for each in centred[-10:]) + 0.5
        literal.append(NormalDist().inv_cdf(rank / len(centred[-10:])))
    warp = Gaussianiser(1, 10)
    np.testing.assert_allclose(np.vstack([warp(frames[:cut]), warp(frames[cut:])])[:, 0], literal, atol=0.01)


@given(seeds)
def test_mllt_finds_a_shared_mixing_and_has_determinant_1(rng):
    mixing = np.eye(4) + 0.3 * rng.normal(size=(4, 4))
    covariances = np.array([mixing * rng.uniform(0.1, 5, 4) @ mixing.T for _ in range(6)])
    transform = mllt(np.full(6, 50.0), covariances, rounds=200)
    turned = transform @ covariances @ transform.T
    loss = np.log(np.diagonal(turned, axis1=1, axis2=2)).sum(1) - np.linalg.slogdet(turned)[1]
    assert loss.max() < 1e-3
    assert abs(np.linalg.det(transform)) == pytest.approx(1)


def test_the_sample_gives_each_of_the_papers_features(cast):
    sample = cast.templates.sample(cast.record(A))
    audio, video, joined = (sample_features(kind, sample) for kind in ("audio", "video", "joined"))
    assert (audio.shape[1], video.shape[1], joined.shape[1]) == (23, 24, 47)
    assert len(joined) > 0.9 * len(audio) > 1000
    assert video[75:].std() == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("name", PAPER_STREAMS)
def test_each_of_the_papers_streams_picks_the_right_person(site, name):
    chosen = Authenticator(streams=[name])
    for face, person in (("visit", 0), ("b", 1)):
        assert readings(chosen, clip(face))[-1].evidence[0].argmax() == person


def test_the_paper_preset(site):
    last = readings(Authenticator(preset="paper"), clip())[-1]
    assert (last.streams, last.people[last.leader]) == (("paper-video", "paper-audio"), A)
