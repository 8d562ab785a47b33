"""Digit strings in synthetic voices, since read books hold few digits."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator

import numpy as np
import soxr
from huggingface_hub import hf_hub_download
from onnxruntime import InferenceSession, SessionOptions
from piper import PiperVoice, SynthesisConfig

from streamauth.capture.recording import read_sound
from streamauth.core.arrays import RATE_HZ, Array
from streamauth.core.settings import DIGITS

Generator = np.random.Generator
Voice = Callable[[str, Generator], Array]
_PIPER = {
    "en_US/ljspeech/medium/en_US-ljspeech-medium": 110,
    "en_US/john/medium/en_US-john-medium": 130,
    "en_GB/cori/high/en_GB-cori-high": 30,
}
_ACCENTS = ("en-us", "en-us", "en-gb", "en-gb-scotland", "en-gb-x-rp", "en-029")
_VARIANTS = ("m1", "m2", "m3", "m7", "f1", "f2", "f3", "f4", "edward", "croak", "klatt", "Andy", "Annie")


def _piper(name: str) -> Voice:
    path, _ = (hf_hub_download("rhasspy/piper-voices", f"en/{name}.onnx{end}") for end in ("", ".json"))
    voice, options = PiperVoice.load(path), SessionOptions()
    options.intra_op_num_threads = 1
    voice.session = InferenceSession(path, options)

    def say(text: str, rng: Generator) -> Array:
        manner = SynthesisConfig(length_scale=rng.uniform(0.8, 1.3), noise_scale=0.8, noise_w_scale=1.0)
        said = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text, manner)])
        return soxr.resample(said, voice.config.sample_rate, RATE_HZ)

    return say


def _written_by(*command: str) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*command, f"{folder}/said.wav"], check=True)
        return read_sound(f"{folder}/said.wav")


def _flite(text: str, rng: Generator) -> Array:
    voice, pace = rng.choice(["kal16", "awb", "rms", "slt"]), f"duration_stretch={rng.uniform(0.8, 1.3):.2f}"
    return _written_by("flite", "-voice", voice, "--setf", pace, "-t", text, "-o")


def _espeak(text: str, rng: Generator) -> Array:
    voice = f"{rng.choice(_ACCENTS)}+{rng.choice(_VARIANTS)}"
    return _written_by("espeak-ng", "-v", voice, "-s", str(rng.integers(130, 200)), text, "-w")


def digit_strings(rng: Generator) -> Iterator[tuple[Array, str]]:
    """Each with its text."""
    for voice, count in [(_flite, 160), (_espeak, 90), *((_piper(name), count) for name, count in _PIPER.items())]:
        for _ in range(count):
            words = rng.choice([*DIGITS * 4, "oh", "oh", "oh", "um"], rng.integers(4, 9))
            text = " ".join(word + "," * (rng.random() < 0.2) for word in words).rstrip(",") + "."
            said = voice(text, rng)
            said = np.pad(said * (0.05 / said.std()), RATE_HZ // 4)
            yield (said + rng.normal(0, 3e-4, len(said))).astype(np.float32), text
