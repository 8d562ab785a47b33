"""The reliability paper's streams, as it has them."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from streamauth.audio.spectrum import HOP_S
from streamauth.core.arrays import Arrays
from streamauth.core.assets import fingerprint, model
from streamauth.scoring.mixture import Mixture
from streamauth.scoring.mllt import personal_mixture
from streamauth.streams.base import Frames, Reader, Scorer, Stream
from streamauth.streams.moment import Moment
from streamauth.streams.papers.features import KINDS, Kind, PaperFeatures, sample_features
from streamauth.streams.papers.mixtures import mixture_scorer
from streamauth.streams.sample import Sample

_RELEVANCE = 24.0
_VIDEO_FRAME_S = 1 / 30


def paper_name(kind: Kind, transformed: bool) -> str:
    return f"paper-{kind}{'' if transformed else '-no-mllt'}"


class PaperStream(Stream):
    """The paper trains each mixture on two minutes. An enrolment is far shorter, so it adapts a background one."""

    def __init__(self, kind: Kind, transformed: bool) -> None:
        self._kind: Kind = kind
        self._transformed, self.name = transformed, paper_name(kind, transformed)
        self.modality = "voice" if kind == "audio" else "both" if kind == "joined" else "face"
        self.version = "1-" + fingerprint("speech", "aligner", "mouth", "paper")
        self._background = Mixture.of(model("paper"), f"{kind}_")

    def reader(self) -> Reader:
        features = PaperFeatures(self._kind)

        def read(moment: Moment) -> Frames:
            rows = features(moment.sound, [moment.face.mouth] if moment.face and self._kind != "audio" else [])
            return Frames(rows, np.ones(len(rows), np.float32), _VIDEO_FRAME_S if self.modality == "face" else HOP_S)

        return read

    def enroll(self, sample: Sample) -> Arrays | None:
        frames = sample_features(self._kind, sample)
        return personal_mixture(self._background, frames, _RELEVANCE, self._transformed) if len(frames) else None

    def scorer(self, templates: Sequence[Arrays]) -> Scorer:
        return mixture_scorer(self._background, templates)


PAPER_STREAMS: dict[str, Callable[[], Stream]] = {
    paper_name(kind, transformed): partial(PaperStream, kind, transformed)
    for kind in KINDS
    for transformed in (True, False)
}
