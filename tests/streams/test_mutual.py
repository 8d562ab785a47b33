"""Mutual faces and voice signatures."""

import numpy as np
import pytest

from streamauth.audio.speech import SpeechAnalyser
from streamauth.streams.papers.mutual_face import face_lines, mutual_face, two_part_scores
from streamauth.streams.papers.mutual_voice import log_spectra, second_windower, voice_signature, voiced_speech


def test_a_mutual_face_sheds_a_varying_part_that_the_mean_keeps():
    rng = np.random.default_rng(0)
    face, *lights = rng.normal(size=(3, 24, 20))
    pictures = face + np.tensordot(rng.normal(0.8, 1, (9, 2)), lights, 1) + 0.05 * rng.normal(size=(9, 24, 20))
    lines = np.array([face_lines(each) for each in (mutual_face(pictures, 0.01), pictures.mean(0), face, -face)])
    mutual, mean, itself, negative = two_part_scores(face_lines(face)[None], lines)[0]
    assert mutual > mean + 0.15
    assert (itself, negative) == pytest.approx((2**0.5, -(2**0.5)), abs=1e-5)


def test_a_voice_signature_takes_voiced_speech_only():
    from support import sound

    frames = SpeechAnalyser()(sound("a"))
    voiced = voiced_speech(frames)
    assert 0.3 < len(voiced) / frames.samples[frames.is_speech].size < 0.95
    signature = voice_signature(log_spectra(second_windower()(voiced)))
    assert signature.shape == (128,)
    np.testing.assert_allclose(voice_signature(log_spectra(second_windower()(voiced * 3))), signature, atol=1e-3)
