"""The people that an engine compares with, and the streams and detector that it does so by."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from streamauth.core.arrays import Array, Arrays
from streamauth.streams.base import Scorer, Stream
from streamauth.vision.detector import Detector

Templates = Mapping[str, Arrays]
"""One person's templates, by stream name."""
PART = 1000
"""Adding this many people at a time keeps down the memory that building a large gallery takes."""
_FEW = 100


@dataclass(frozen=True)
class _Part:
    """Some people whose scorers were made together. Their templates are not held a second time."""

    names: tuple[str, ...]
    scorers: tuple[Scorer, ...]
    present: Array
    """Per name, whether they still belong. The others' columns are dropped."""


class Gallery:
    """Costly to make and never changed, so many attempts can share one."""

    def __init__(
        self,
        streams: Sequence[Stream],
        people: Mapping[str, Templates],
        detector: Detector | None = None,
        ids: Mapping[str, str] | None = None,
        _parts: Sequence[_Part] = (),
    ) -> None:
        self.detector, self.ids = detector, dict(ids or {})
        """The ids are those of the enrolments, by name. A match holds only while the store has the same one."""
        self._streams, self._few = tuple(streams), dict(people) if len(people) <= _FEW else {}
        scorers = tuple(s.scorer([own[s.name] for own in people.values()]) for s in streams) if people else ()
        parts = [*_parts, *[_Part(tuple(people), scorers, np.ones(len(people), bool))] * bool(people)]
        self._settled = list(_parts) if self._few else parts
        self.names = tuple(name for part in parts for name in compress(part.names, part.present))
        self.streams = self._streams if self.names else ()
        self.scorers = tuple(_joined(parts, s) for s in range(len(self.streams)))

    def changed(self, added: Mapping[str, Templates], removed: Collection[str], ids: Mapping[str, str]) -> "Gallery":
        """Another gallery, at a cost that depends on who changed and hardly on how many there are."""
        gone = {*removed, *added}
        parts = [replace(p, present=p.present & [name not in gone for name in p.names]) for p in self._settled]
        few = {name: own for name, own in self._few.items() if name not in gone}
        return Gallery(self._streams, few | dict(added), self.detector, ids, [p for p in parts if p.present.any()])


def _joined(parts: Sequence[_Part], stream: int) -> Scorer:
    """One scorer for everyone present, with the first part's cohort."""
    scorers = [part.scorers[stream] for part in parts]
    first = scorers[0]
    if len(parts) == 1 and parts[0].present.all():
        return first
    columns = [slice(len(part.names)) if part.present.all() else np.flatnonzero(part.present) for part in parts]

    def score(features: Array) -> Array:
        found = [scorer.score(features) for scorer in scorers]
        people = (scores[:, own] for scores, own in zip(found, columns, strict=True))
        return np.concatenate([*people, found[0][:, len(parts[0].names) :]], axis=1)

    def per_person(tables: list[Array | None]) -> Array | None:
        known = [table for table in tables if table is not None]
        whole = (np.broadcast_to(t, (len(p.names), *t.shape[1:])) for t, p in zip(known, parts, strict=False))
        return np.concatenate([table[own] for table, own in zip(whole, columns, strict=False)]) if known else None

    means, shares = per_person([each.means for each in scorers]), per_person([each.shares for each in scorers])
    return Scorer(score, means, first.variance, shares, first.cohort)
