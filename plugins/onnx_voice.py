"""A voice embedder that takes Kaldi's filterbank with its mean removed, as WeSpeaker's models do."""

from collections import deque
from collections.abc import Sequence

import kaldi_native_fbank
import numpy as np
from streamauth_plugins.onnx_embedder import Embedder

from streamauth.plugin import (
    RATE_HZ,
    Array,
    Arrays,
    Frames,
    Model,
    Moment,
    Reader,
    Sample,
    Scorer,
    Stream,
    sphere_scorer,
    unit,
)

_HOP, _LONGEST = 80, 300  # In 10 ms frames of speech.


def filterbank(samples: Array, bands: int) -> Array:
    """(frames, bands), from 25 ms Hamming windows of the sound at 16-bit scale."""
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither, options.frame_opts.window_type, options.mel_opts.num_bins = 0, "hamming", bands
    bank = kaldi_native_fbank.OnlineFbank(options)
    bank.accept_waveform(RATE_HZ, (samples * 32768).tolist())
    frames = np.array([bank.get_frame(n) for n in range(bank.num_frames_ready)])
    return frames - frames.mean(0)


class NeuralVoice(Stream):
    """After every 0.8 s of speech, it embeds the last three seconds of it."""

    modality = "voice"
    takes_blocks = True
    delay_s = 1.5

    def __init__(self, model: Model) -> None:
        self._bands, self._embed = model.card.bands, Embedder(model)
        self.name, self.version, self.calibration = model.card.name, self._embed.version, model.card.own_calibration

    def reader(self) -> Reader:
        spoken, qualities, fresh = deque[Array](maxlen=_LONGEST), deque[float](maxlen=_LONGEST), 0

        def read(moment: Moment) -> Frames | None:
            nonlocal fresh
            if (sound := moment.sound) is None:
                return None
            spoken.extend(sound.samples[sound.is_speech])
            qualities.extend(sound.quality[sound.is_speech])
            fresh += int(sound.is_speech.sum())
            if fresh < _HOP:
                return None
            fresh, embedded = 0, self._embed(filterbank(np.concatenate(spoken), self._bands))
            return Frames(embedded[None], np.full(1, np.mean(qualities), np.float32), _HOP / 100)

        return read

    def enroll(self, sample: Sample) -> Arrays | None:
        spoken = sample.sound.samples[sample.sound.is_speech]
        if len(spoken) < _HOP:
            return None
        pieces = np.array_split(spoken, max(len(spoken) // (2 * _LONGEST), 1))
        return {
            "mean": unit(np.mean([self._embed(filterbank(piece.ravel(), self._bands)) for piece in pieces], axis=0))
        }

    def scorer(self, templates: Sequence[Arrays]) -> Scorer:
        return sphere_scorer(np.array([template["mean"] for template in templates])[:, None])
