"""Spectra, speech detection and the voice features."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support import RATE, sound

from streamauth.audio.spectrum import power_spectra
from streamauth.audio.speech import SpeechAnalyser
from streamauth.audio.voiceprint import new_channel, without_channel

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)


@given(seeds, st.integers(0, 3))
def test_power_spectra(rng, count):
    windows = rng.normal(size=(count, 513)).astype("f4")
    emphasised = windows[:, 1:] - 0.97 * windows[:, :-1] - 0.03 * windows.mean(1, keepdims=True)
    literal = np.abs(np.fft.rfft(emphasised * np.hamming(512))) ** 2
    np.testing.assert_allclose(power_spectra(windows), literal, rtol=1e-3, atol=1e-3)


def test_a_microphones_colour_fades_from_the_voices_features():
    frames, usual = SpeechAnalyser()(sound("visit")), np.zeros(64)
    colour = np.sin(np.arange(64, dtype="f4") / 3) * 2 + 5
    plain, coloured = (without_channel(frames.log_bands + c, frames.quality, new_channel(usual)) for c in (0, colour))
    assert np.abs(plain - coloured)[0].max() > 0.5
    assert np.abs(plain - coloured)[250:].max() < 0.06


def test_digital_silence_does_not_hide_the_speech_after_it():
    speech, void = sound("visit"), np.zeros(RATE, "f4")
    plain = SpeechAnalyser()(speech).is_speech
    for before in (void, np.concatenate([speech, void, void, void])):
        found = SpeechAnalyser()(np.concatenate([before, speech])).is_speech[-len(plain) :]
        assert (found & plain).sum() > 0.96 * plain.sum()
