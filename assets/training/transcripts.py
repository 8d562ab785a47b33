"""Speech with a phone state for every 10 ms. The labels are model-made: Whisper's words, aligned by pocketsphinx."""

import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import ctranslate2
import numpy as np
from pocketsphinx import Decoder
from transformers import WhisperFeatureExtractor, WhisperTokenizer

from streamauth.audio.spectrum import HOP
from streamauth.core.arrays import RATE_HZ, Array
from streamauth.liveness.dictionary import PHONES, STATES

UNKNOWN = -100
"""The label of a frame that is not to be learned from."""
_WHISPER, _WINDOW_S, _BATCH = "openai/whisper-tiny.en", 30, 8
_WORST_SCORE = -60  # Per frame of a word, in pocketsphinx's units. A word under it was probably not said.
_SPELT_OUT = {"mr": "mister", "mrs": "missus", "dr": "doctor", "st": "saint"}


class Labelled(NamedTuple):
    sound: Array
    states: Array


def windows(recordings: Iterable[Array]) -> Iterator[Array]:
    """Whole recordings, joined up to the length that Whisper hears at once."""
    joined: list[Array] = []
    for recording in (each for each in recordings if len(each) <= _WINDOW_S * RATE_HZ):
        if sum(map(len, joined)) + len(recording) > _WINDOW_S * RATE_HZ:
            yield np.concatenate(joined)
            joined = []
        joined.append(recording * (0.05 / recording.std()))
    yield np.concatenate(joined)


def transcribed(sounds: Sequence[Array]) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(_WHISPER).convert(folder, quantization="int8", force=True)
        whisper = ctranslate2.models.Whisper(folder, compute_type="int8", intra_threads=1)
    tokenizer, features = WhisperTokenizer.from_pretrained(_WHISPER), WhisperFeatureExtractor()
    figures = [n for token, n in tokenizer.get_vocab().items() if re.fullmatch(r"\W?\d+|Ġ\d+", token)]
    prompt = ["<|startoftranscript|>", "<|notimestamps|>"]
    for first in range(0, len(sounds), _BATCH):
        bands = features(list(sounds[first : first + _BATCH]), sampling_rate=RATE_HZ, return_tensors="np")
        batch = ctranslate2.StorageView.from_array(np.ascontiguousarray(bands.input_features))
        prompts = [prompt] * batch.shape[0]
        for result in whisper.generate(batch, prompts, beam_size=1, max_length=280, suppress_tokens=[-1, *figures]):
            yield tokenizer.decode(result.sequences_ids[0])


class Labeller:
    def __init__(self) -> None:
        beams = {"beam": 1e-60, "pbeam": 1e-60, "wbeam": 1e-45}
        self._decoder = Decoder(lm=None, loglevel="FATAL", bestpath=False, ds=2, topn=3, **beams)

    def _decode(self, sound: Array) -> None:
        self._decoder.start_utt()
        self._decoder.process_raw((sound.clip(-1, 1) * 32767).astype("<i2").tobytes(), full_utt=True)
        self._decoder.end_utt()

    def __call__(self, sound: Array, text: str) -> Labelled | None:
        words = [_SPELT_OUT.get(word, word) for word in re.findall(r"[a-z]+(?:'[a-z]+)?", text.lower())]
        try:
            self._decoder.set_align_text(" ".join(word for word in words if self._decoder.lookup_word(word)))
            self._decode(sound)
            self._decoder.set_alignment()
            self._decode(sound)
        except RuntimeError:
            return None
        states = np.full(len(sound) // HOP, UNKNOWN, np.int16)
        level = sound[: len(states) * HOP].reshape(-1, HOP).std(1)
        for word in self._decoder.get_alignment() or []:
            frames = slice(word.start, word.start + word.duration)
            if word.name[0] in "<[":
                # A loud pause is speech that the transcript lacks.
                if np.sum(level[frames] > 0.5 * sound.std()) < 8:
                    states[frames] = 0
            elif word.score > _WORST_SCORE * word.duration:
                for phone in word:
                    for n, state in enumerate(phone):
                        states[state.start : state.start + state.duration] = 1 + STATES * PHONES.index(phone.name) + n
        return Labelled(sound, states) if (states > 0).any() else None
