"""``enroll``, ``list``, ``remove`` and ``erase``."""

import json
import sys
from argparse import Namespace
from dataclasses import asdict

from streamauth.api import Authenticator
from streamauth.cli.common import agrees, ask_service, authenticator, print_table
from streamauth.core.errors import EnrolmentError, SettingsError
from streamauth.core.guidance import MODELS_ADVICE, MODELS_GAIN, MODELS_OFFER, PASSAGE, WITHOUT_MODELS, consent_text
from streamauth.core.results import Person
from streamauth.enrolment.saving import check_enrolment
from streamauth.ui.qt.display import has_display

_READ_ALOUD = f"\nFace the camera and read this aloud:\n\n{PASSAGE}\n"


def enroll(options: Namespace) -> int:
    if options.service:
        return _enroll_through_service(options)
    site = authenticator(options)
    check_enrolment(site, options.name, options.mode)
    should_hint = options.files and site.should_offer_models()
    if options.files:
        person = site.enroll(options.name, options.files, mode=options.mode, twin=options.twin)
    else:
        person = _live(site, options)
    print(f"Enrolled {person.name} from {person.portraits} views of the face and {person.speech_s:.0f} s of speech.")
    if should_hint:
        print(MODELS_ADVICE)
    return 0


def _ask_consent(keep_samples: bool) -> None:
    if not agrees(f"{consent_text(keep_samples)}\nDo you agree?"):
        raise EnrolmentError("Consent was not given. Nothing was recorded.")


def _enroll_through_service(options: Namespace) -> int:
    if options.files:
        raise EnrolmentError("The service takes no recordings. Enrol from files on its store directly.")
    _ask_consent(keep_samples=True)
    print(_READ_ALOUD, file=sys.stderr)
    answer = ask_service(
        options, {"action": "enroll", "name": options.name, "mode": options.mode, "twin": options.twin}, 150
    )
    print(f"Enrolled {answer['person']['name']}.")
    return 0


def _live(site: Authenticator, options: Namespace) -> Person:
    from streamauth.capture.live import checked_source
    from streamauth.cli.models import download
    from streamauth.cli.terminal import TerminalView

    checked_source(site.settings)
    if has_display():
        from streamauth.ui.qt.launch import enrol_in_window

        if person := enrol_in_window(site, options.name, options.mode, options.twin):
            return person
        raise EnrolmentError("The enrolment was cancelled. Nothing was saved.")
    _ask_consent(site.settings.keep_samples)
    if site.should_offer_models() and agrees(f"{MODELS_GAIN}\n{MODELS_OFFER}?"):
        try:
            download(site)
        except SettingsError as error:
            print(f"{error} {WITHOUT_MODELS}", file=sys.stderr)
    print(_READ_ALOUD, file=sys.stderr)
    with TerminalView() as view:
        return site.enroll(options.name, mode=options.mode, twin=options.twin, watch=view.show)


def list_people(options: Namespace) -> int:
    if options.service:
        people = [Person(**fields) for fields in ask_service(options, {"action": "list"}, 10)["people"]]
    else:
        people = authenticator(options).people()
    if options.json:
        print(json.dumps([asdict(person) for person in people]))
    elif people:
        print_table(("Name", "Enrolled", "Faces", "Speech", "PIN", "Keypad", "Account", "State"), map(_row, people))
    else:
        print("Nobody is enrolled. Run 'streamauth enroll NAME'.", file=sys.stderr)
    return 0


def _row(person: Person) -> tuple[str, ...]:
    state = "needs to enrol again" if person.needs_enrolment else "ready" if person.has_sample else "ready, no sample"
    state = state if person.enrolled_at else "PIN only"
    if person.damaged:
        is_mendable = person.damaged == "templates" and not person.needs_enrolment
        state = f"damaged {person.damaged}; {'rebuilt at the next attempt' if is_mendable else state}"
    facts = (
        (person.enrolled_at[:10], str(person.portraits), f"{person.speech_s:.0f} s")
        if person.enrolled_at
        else ("",) * 3
    )
    return person.name, *facts, "yes" * person.has_pin, person.keypad_name or "", person.account or "", state


def remove(options: Namespace) -> int:
    authenticator(options).remove(options.name)
    print(f"Removed {options.name}.")
    return 0


def erase(options: Namespace) -> int:
    print(f"Erased the {options.part} of {len(authenticator(options).erase(options.part, options.name))}.")
    return 0
