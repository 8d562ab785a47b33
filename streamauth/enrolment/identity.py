"""Who a new enrolment is of: one person, the one whose name it goes under, and nobody else who is enrolled."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from streamauth.core.arrays import Array, spread
from streamauth.core.errors import EnrolmentError
from streamauth.engine.decision import Evidence, Policy, decide
from streamauth.engine.gallery import Gallery
from streamauth.engine.pooling import MODALITIES
from streamauth.enrolment.comparison import evidence_of
from streamauth.site.templates import speech_seconds
from streamauth.streams.base import Stream
from streamauth.streams.sample import Sample

_SAME_FACE, _SAME_VOICE, _SAME_IN_ALL = 1.5, 0.5, 5.0
"""The nats that an addition or a replacement must give. An administrator vouches for it, so an accept takes more."""
_OTHER_FACE, _OTHER_FACE_AMONG_ALIKE, _OTHER_VOICE, _OTHER_VOICE_IN_ONE_SITTING = -6.5, -3.0, 0.0, 2.5
"""Under these, two groups within an enrolment are two people."""
_PLAINLY_SAME, _ONE_SITTING = 6.0, 9.0
_TELLING_SPEECH_S, _VOICE_LEEWAY, _LEEWAY_IN_ALL = 4.0, 4.8, 6.0
"""The less speech a group has, the more of these leeways it gets."""
_MOST_PIECES = 4


def _mean(values: Array, axis: int | tuple[int, ...]) -> Array:
    """Of what is not NaN, or NaN if all is."""
    counts = np.isfinite(values).sum(axis)
    return np.where(counts, np.nansum(values, axis) / np.maximum(counts, 1), np.nan)


def _gallery(samples: Sequence[Sample], stream: Stream) -> Gallery:
    """Named by their places in `samples`. One with too little for the stream is left out."""
    made = (stream.enroll(s) if stream.modality == "face" or speech_seconds(s) else None for s in samples)
    return Gallery([stream], {str(n): {stream.name: template} for n, template in enumerate(made) if template})


def _likeness(pieces: Sequence[Sample], stream: Stream) -> Array:
    """(pieces, pieces): the stream's evidence that two pieces are one person, or NaN."""
    found, gallery = np.full((len(pieces), len(pieces)), np.nan), _gallery(pieces, stream)
    places = list(map(int, gallery.names))
    for n in places:
        found[n, places] = _mean(evidence_of(pieces[n], gallery), 0)
    return _mean(np.array([found, found.T]), 0)


def _odd_group(likeness: Array) -> tuple[int, ...]:
    """Join the most alike groups of pieces until two are left, and give the smaller. Unknown pieces join neither."""
    groups: list[tuple[int, ...]] = [(n,) for n in np.flatnonzero(np.isfinite(likeness).any(1)).tolist()]
    while len(groups) > 2:
        a, b = max(combinations(groups, 2), key=lambda pair: np.nan_to_num(likeness[np.ix_(*pair)]).mean())
        groups = [*(group for group in groups if group not in (a, b)), tuple(sorted(a + b))]
    return min(groups, key=len) if len(groups) == 2 else ()


def _joined(pieces: Sequence[Sample]) -> Sample:
    speech, first = np.concatenate([piece.speech for piece in pieces]), pieces[0]
    whole = Sample([each for piece in pieces for each in piece.portraits], speech, first.mouths, first.mouth_places)
    whole.faces = [face for piece in pieces for face in piece.faces]
    return whole


class Split(NamedTuple):
    """A way in which some pieces may be two people."""

    group: tuple[int, ...]
    face: float
    """The group's evidence against an enrolment of the rest, or NaN. So is the next."""
    voice: float
    speech_s: float
    is_rest_uniform: bool
    """Whether the rest all look plainly the same. If they are of many days, a group may well differ too."""

    @property
    def is_of_two_people(self) -> bool:
        lack = max(1 - self.speech_s / _TELLING_SPEECH_S, 0)
        least_face = _OTHER_FACE_AMONG_ALIKE if self.is_rest_uniform else _OTHER_FACE
        least_voice = _OTHER_VOICE_IN_ONE_SITTING if self.face >= _ONE_SITTING else _OTHER_VOICE
        in_all = np.nansum([self.face, self.voice]) + lack * _LEEWAY_IN_ALL
        is_short_in_all = np.isfinite(self.face) and in_all < _SAME_IN_ALL * self.is_rest_uniform
        return bool(self.face < least_face or self.voice + lack * _VOICE_LEEWAY < least_voice or is_short_in_all)


def splits(pieces: Sequence[Sample], streams: Sequence[Stream]) -> Iterator[Split]:
    """By the best face stream and by the best voice stream."""
    trusts = {s: s.calibration.trust for s in streams if s.calibration}
    best = [max(own, key=trusts.__getitem__) for m in MODALITIES if (own := [s for s in trusts if s.modality == m])]
    tables = [_likeness(pieces, stream) for stream in best]
    for group in dict.fromkeys(filter(None, map(_odd_group, tables))):
        others = [n for n in range(len(pieces)) if n not in group]
        if any((table[np.ix_(group, others)] < _PLAINLY_SAME).any() for table in tables):
            odd, rest = (_joined([pieces[n] for n in side]) for side in (group, others))
            galleries = [gallery for stream in best if (gallery := _gallery([rest], stream)).names]
            face, voice = _mean(np.reshape([evidence_of(odd, gallery) for gallery in galleries], (-1, 2)), 0).tolist()
            is_uniform = not (tables[0][np.ix_(others, others)] < _PLAINLY_SAME).any()
            yield Split(group, face, voice, min(speech_seconds(odd), speech_seconds(rest)), is_uniform)


def check_one_person(sample: Sample, streams: Sequence[Stream]) -> None:
    """Refuse a sample whose faces or voices fall into two groups, since both people would then be accepted."""
    pieces = sample.pieces()
    for split in splits(pieces, streams) if len(pieces) > 1 else ():
        if split.is_of_two_people:
            raise EnrolmentError(_disagreement(pieces, split.group, split.face, split.voice))


def _disagreement(pieces: Sequence[Sample], group: tuple[int, ...], face: float, voice: float) -> str:
    names = [piece.parts[0].name for piece in pieces]
    one, other = (dict.fromkeys(name for n, name in enumerate(names) if (n in group) == side) for side in (True, False))
    what = "voices" if not face < _SAME_IN_ALL else "faces" if not voice < _SAME_VOICE else "faces and voices"
    if both := [name for name in one if name in other]:
        where = f"they change within {', '.join(both) or 'the recording'}."
    else:
        where = f"{', '.join(one)} on the one hand, and {', '.join(other)} on the other."
    return f"The {what} seem to be of more than one person: {where} Enrol one person at a time."


def _evidence(sample: Sample, gallery: Gallery, most_pieces: int | None = None) -> Array:
    """(2, people): the mean over the sample's pieces."""
    pieces = sample.pieces()
    chosen = spread(len(pieces), most_pieces or len(pieces))
    return _mean(np.reshape([evidence_of(pieces[n], gallery) for n in chosen], (-1, 2, len(gallery.names))), 0)


def mismatch(sample: Sample, person: Gallery) -> str | None:
    """What of the sample does not match the one person in this gallery, if anything. It need not have both."""
    face, voice = _evidence(sample, person)[:, 0]
    failed = [what for what, is_short in (("face", face < _SAME_FACE), ("voice", voice < _SAME_VOICE)) if is_short]
    if not failed and np.nansum([face, voice]) < _SAME_IN_ALL:
        failed = [what for what, found in (("face", face), ("voice", voice)) if np.isfinite(found)] or ["recording"]
    return " and ".join(failed) or None


def already_enrolled(sample: Sample, gallery: Gallery, policy: Policy) -> str | None:
    """Whom in the gallery a walk-up would take this person for."""
    if not gallery.names:
        return None
    evidence = Evidence(np.nan_to_num(_evidence(sample, gallery, _MOST_PIECES)), np.inf, np.inf)
    verdict = decide(evidence, None, policy, len(gallery.names))
    return gallery.names[np.where(verdict.passing, verdict.scores, -np.inf).argmax()] if verdict.passing.any() else None
