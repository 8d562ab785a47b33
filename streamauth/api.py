"""The Python API. Importing it loads neither Qt nor PortAudio, and Numba and OpenCV only once a job needs them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from typing import TYPE_CHECKING, Literal

from streamauth.core.names import canonical
from streamauth.core.results import Mode, Person, Result
from streamauth.site.people import list_people, remove_person, rename_person
from streamauth.site.site import Site

if TYPE_CHECKING:
    from streamauth.engine.reading import Reading
    from streamauth.enrolment.collector import Progress

File = str | PathLike[str]


class Authenticator(Site):
    """Enrols, verifies and identifies people. Every error that a user can mend is a `StreamAuthError`."""

    def people(self) -> list[Person]:
        return list_people(self)

    def remove(self, name: str) -> None:
        """Erase a person's templates, sample, PIN, account binding, staff number and method."""
        remove_person(self, name)

    def rename(self, old: str, new: str) -> None:
        """Keep everything of a person, their lockouts too, under another name."""
        rename_person(self, old, new)

    def erase(self, part: Literal["voices", "samples"], name: str | None = None) -> list[str]:
        """Erase that much of `name`, or of everyone, and keep the rest. Returns the names of those who had any."""
        from streamauth.enrolment.erasure import erase

        return erase(self, part, name)

    def enroll(
        self,
        name: str,
        files: File | Iterable[File] | None = None,
        *,
        mode: Mode = "new",
        twin: bool = False,
        watch: Callable[[Progress], None] | None = None,
    ) -> Person:
        """Enrol from videos, sounds and pictures, or from the camera and microphone. The caller asks for consent.

        A name that is already enrolled needs a `mode` of "add" or "replace". Someone who matches another name must be
        declared a `twin`. A failure changes nothing.
        """
        from streamauth.enrolment.recording import enroll

        return enroll(self, name, [files] if isinstance(files, str | PathLike) else files, mode, twin, watch)

    def verify(
        self,
        name: str,
        file: File | None = None,
        *,
        prompt: str | None = None,
        watch: Callable[[Reading], None] | None = None,
    ) -> Result:
        """Is this `name`, in a recording or else in front of the devices? `watch` is shown every reading.

        With a `prompt`, a recording must also pass a login's checks of those words, the lips and the one face.
        """
        from streamauth.verification.claims import match

        return match(self, canonical(name), file, prompt, watch)

    def identify(self, file: File | None = None, *, watch: Callable[[Reading], None] | None = None) -> Result:
        """Who is this, if anyone enrolled?"""
        from streamauth.verification.claims import match

        return match(self, None, file, None, watch)

    def readings(self, file: File | None = None, name: str | None = None) -> Iterator[Reading]:
        """A reading per video frame, for `name` or everyone, to the end of a recording or for ever from the devices."""
        from streamauth.verification.claims import readings

        return readings(self, file, name)
