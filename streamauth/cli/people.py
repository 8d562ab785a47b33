"""``enroll``, ``list`` and ``remove``."""

import json
import sys
from argparse import Namespace
from dataclasses import asdict

from streamauth.api import Authenticator
from streamauth.cli.common import agrees, authenticator, print_table
from streamauth.errors import EnrolmentError
from streamauth.gui.display import has_display
from streamauth.guidance import MODELS_OFFER, PASSAGE, consent_text
from streamauth.results import Person


def enroll(options: Namespace) -> int:
    site = authenticator(options)
    site.check_enrolment(options.name, options.mode)
    should_hint = options.files and site.should_offer_models()
    person = site.enroll(options.name, options.files, mode=options.mode) if options.files else _live(site, options)
    print(f"Enrolled {person.name} from {person.portraits} views of the face and {person.speech_s:.0f} s of speech.")
    if should_hint:
        print("Optional: 'streamauth models fetch' adds neural face models (39 MB).")
    return 0


def _live(site: Authenticator, options: Namespace) -> Person:
    from streamauth.capture.live import checked_source
    from streamauth.cli.models import download
    from streamauth.cli.terminal import TerminalView

    checked_source(site.settings)
    if has_display():
        from streamauth.gui.launch import enrol_in_window

        if person := enrol_in_window(site, options.name, options.mode):
            return person
        raise EnrolmentError("The enrolment was cancelled. Nothing was saved.")
    if not agrees(f"{consent_text(site.settings.keep_samples)}\nDo you agree?"):
        raise EnrolmentError("Consent was not given. Nothing was recorded.")
    if site.should_offer_models() and agrees(f"{MODELS_OFFER}?"):
        download(site)
    print(f"\nFace the camera and read this aloud:\n\n{PASSAGE}\n", file=sys.stderr)
    with TerminalView() as view:
        return site.enroll(options.name, mode=options.mode, watch=view.show)


def list_people(options: Namespace) -> int:
    people = authenticator(options).people()
    if options.json:
        print(json.dumps([asdict(person) for person in people]))
    elif people:
        print_table(("Name", "Enrolled", "Faces", "Speech", "State"), map(_row, people))
    else:
        print("Nobody is enrolled. Run 'streamauth enroll NAME'.", file=sys.stderr)
    return 0


def _row(person: Person) -> tuple[str, ...]:
    state = "needs to enrol again" if person.needs_enrolment else "ready" if person.has_sample else "ready, no sample"
    return person.name, person.enrolled_at[:10], str(person.portraits), f"{person.speech_s:.0f} s", state


def remove(options: Namespace) -> int:
    authenticator(options).remove(options.name)
    print(f"Removed {options.name}.")
    return 0
