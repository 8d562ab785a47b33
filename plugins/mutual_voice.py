"""The ``mutual-voice`` stream: the last seconds of voiced speech against a person's mutual signature."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from streamauth.plugin import (
    Array,
    Arrays,
    Frames,
    Moment,
    Reader,
    Sample,
    Scorer,
    Stream,
    fingerprint,
    log_spectra,
    model,
    second_windower,
    sphere_scorer,
    unit,
    voice_signature,
    voiced_speech,
)

_OVERLAP = 0.8  # A login holds under two seconds of voiced speech.
_RIDGE = 4.0  # Overlapping windows are nearly dependent.


class MutualVoice(Stream):
    """It abstains until it has heard a whole second of voiced speech."""

    name = "mutual-voice"
    modality = "voice"
    takes_blocks = True
    delay_s = 0.5

    def __init__(self) -> None:
        self.version = "2-" + fingerprint("speech", "mutual")
        self._background = model("mutual")

    def _signature(self, spectra: Array) -> Array:
        return voice_signature(spectra, _RIDGE) - self._background["wide_mean"]

    def _whitened(self, signatures: Array) -> Array:
        return unit(signatures @ self._background["wide_whitening"]).astype(np.float32)

    def reader(self) -> Reader:
        seconds, recent = second_windower(_OVERLAP), deque[Array](maxlen=2)
        grades = deque[float](maxlen=2)

        def read(moment: Moment) -> Frames | None:
            if (sound := moment.sound) is None:
                return None
            grades.extend(sound.quality[sound.is_speech])
            if not len(windows := seconds(voiced_speech(sound))):
                return None
            recent.extend(log_spectra(windows))
            quality = np.full(1, np.mean(grades), np.float32)
            return Frames(self._whitened(self._signature(np.array(recent)))[None], quality, 1 - _OVERLAP)

        return read

    def enroll(self, sample: Sample) -> Arrays | None:
        windows = second_windower(0.5)(voiced_speech(sample.sound))
        return {"signature": self._signature(log_spectra(windows))} if len(windows) else None

    def scorer(self, templates: Sequence[Arrays]) -> Scorer:
        signatures = self._whitened(np.array([template["signature"] for template in templates]))
        return sphere_scorer(signatures[:, None], cohort=self._background["wide_cohort"])

    def portray(self, template: Arrays) -> Array:
        return template["signature"]
