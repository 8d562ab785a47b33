"""Holds a new sample against the people in the store, before it is saved."""

from contextlib import suppress
from dataclasses import replace

from streamauth.core.errors import EnrolmentError
from streamauth.engine.decision import Policy
from streamauth.enrolment.identity import already_enrolled, check_one_person, mismatch
from streamauth.site.galleries import Galleries
from streamauth.site.templates import TemplateStore
from streamauth.store.people import Census, Record
from streamauth.streams.sample import Sample


class DuplicateCheck:
    def __init__(self, templates: TemplateStore, galleries: Galleries, policy: Policy, is_face_only: bool) -> None:
        """`is_face_only` is said of the person in the sample."""
        self._galleries, self._policy, self._is_face_only = galleries, policy, is_face_only
        self._streams = templates.streams_for(is_face_only)

    def is_same(self, sample: Sample, existing: Record | None, is_addition: bool) -> bool:
        """Whether it is of the `existing` person. Raises if it is of two people, or is an addition of another."""
        check_one_person(sample, self._streams)
        if existing and is_addition:
            if what := mismatch(sample, self._galleries.of(existing)):
                raise EnrolmentError(
                    f"The {what} did not match {existing.name!r}, so nothing was added. If it is them, record face and "
                    "voice together, for longer and in better conditions, or use --replace."
                )
            return True
        with suppress(EnrolmentError):  # With nothing left to compare with, it could be anybody.
            return bool(existing and not mismatch(sample, self._galleries.of(existing)))
        return False

    def check_is_new(self, sample: Sample, replaced: Record | None, census: Census) -> None:
        """Where either of two people has no voice to match, the faces decide."""
        by_face = replace(self._policy, match_voice=False)
        groups = (
            [(self._galleries.every_face(census), by_face)]
            if self._is_face_only
            else [(self._galleries.usual(census), self._policy), (self._galleries.face_only(census), by_face)]
        )
        for gallery, policy in groups:
            others = gallery.changed({}, [replaced.name], {}) if replaced else gallery
            if name := already_enrolled(sample, others, policy):
                raise EnrolmentError(
                    f"This person matches {name!r}, who is already enrolled. Add to that name, or remove it first. "
                    "If this is their twin, enrol with --twin."
                )
