"""The galleries of a site, kept in step with its store by loading only the people who changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from streamauth.engine.gallery import PART, Gallery
from streamauth.site.templates import TemplateStore
from streamauth.store.people import Census, Record
from streamauth.streams.base import Stream
from streamauth.vision.detector import Detector

_CLAIMS_KEPT = 3


@dataclass(frozen=True)
class _Kept:
    gallery: Gallery
    members: dict[str, str]
    """The ids of all who belong in it, whether or not their templates could be loaded."""


class Galleries:
    def __init__(self, templates: TemplateStore, detector: Detector | None) -> None:
        self._templates, self._detector = templates, detector
        self._groups: dict[str, _Kept] = {}
        self._claims: dict[tuple[str, bool], Gallery] = {}

    def of(self, record: Record) -> Gallery:
        key = record.id, record.is_face_only
        if key not in self._claims:
            streams, people = self._templates.streams_for(record.is_face_only), self._templates.load(record)
            self._claims = dict(list(self._claims.items())[1 - _CLAIMS_KEPT :])
            self._claims[key] = Gallery(streams, people, self._detector, {record.name: record.id})
        return self._claims[key]

    def usual(self, census: Census) -> Gallery:
        """Those who are matched by all the streams. Its `ids` are everyone's."""
        members = census.ids
        if census.face_only:
            members = {name: each for name, each in members.items() if name not in census.face_only}
        return self._group("usual", self._templates.streams, members, census)

    def face_only(self, census: Census) -> Gallery:
        members = {name: census.ids[name] for name in sorted(census.face_only) if name in census.ids}
        return self._group("face only", self._templates.streams_for(True), members, census)

    def every_face(self, census: Census) -> Gallery:
        return self._group("every face", self._templates.streams_for(True), census.ids, census)

    def _group(self, key: str, streams: Sequence[Stream], members: dict[str, str], census: Census) -> Gallery:
        kept = self._groups.get(key)
        if kept and kept.members == members and kept.gallery.ids == census.ids:
            return kept.gallery
        if kept and (stale := set(kept.members.values()) - set(census.ids.values())):
            self._claims = {claim: made for claim, made in self._claims.items() if claim[0] not in stale}
        gallery, old = (kept.gallery, kept.members) if kept else (Gallery(streams, {}, self._detector), {})
        added = sorted(name for name in members if old.get(name) != members[name])
        removed = [name for name in old if members.get(name) != old[name]]
        for start in range(0, max(len(added), 1), PART):
            people = self._templates.load_many(added[start : start + PART], streams)
            gallery = gallery.changed(people, () if start else removed, census.ids)
        self._groups[key] = _Kept(gallery, members)
        return gallery
