"""Holds a new sample against the people in the store, before it is saved."""

from collections.abc import Sequence
from contextlib import suppress

from streamauth.core.errors import EnrolmentError
from streamauth.engine.decision import Policy
from streamauth.engine.gallery import Gallery
from streamauth.enrolment.identity import already_enrolled, check_one_person, mismatch
from streamauth.site.templates import TemplateStore
from streamauth.store.people import People, Record
from streamauth.streams.base import Stream
from streamauth.streams.sample import Sample


class DuplicateCheck:
    def __init__(self, people: People, streams: Sequence[Stream], policy: Policy) -> None:
        self._templates, self._streams, self._policy = TemplateStore(people, streams), streams, policy

    def vet(self, sample: Sample, existing: Record | None, is_addition: bool, twin: bool) -> bool:
        """Raises if the sample must not be saved. Returns whether it is of the `existing` person."""
        check_one_person(sample, self._streams)
        if existing and is_addition:
            if what := self._mismatch(sample, existing):
                raise EnrolmentError(
                    f"The {what} did not match {existing.name!r}, so nothing was added. If it is them, record face and "
                    "voice together, for longer and in better conditions, or use --replace."
                )
            return True
        with suppress(EnrolmentError):  # With nothing left to compare with, it could be anybody.
            if existing and not self._mismatch(sample, existing):
                return True
        if not twin:
            self._check_is_new(sample, existing)
        return False

    def _mismatch(self, sample: Sample, existing: Record) -> str | None:
        return mismatch(sample, Gallery(self._streams, self._templates.load(existing)))

    def _check_is_new(self, sample: Sample, replaced: Record | None) -> None:
        others = self._templates.load(None)
        others.pop(replaced.name if replaced else "", None)
        if name := already_enrolled(sample, Gallery(self._streams, others), self._policy):
            raise EnrolmentError(
                f"This person matches {name!r}, who is already enrolled. Add to that name, or remove it first. "
                "If this is their twin, enrol with --twin."
            )
