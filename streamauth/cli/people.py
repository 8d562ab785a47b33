"""``enroll``, ``list``, ``rename``, ``remove`` and ``erase``."""

import json
import sys
from argparse import Namespace
from collections import Counter
from dataclasses import asdict

from streamauth.api import Authenticator
from streamauth.cli.common import agrees, ask_service, authenticator, print_table, progress_bars
from streamauth.core.errors import EnrolmentError, SettingsError
from streamauth.core.guidance import MODELS_ADVICE, MODELS_GAIN, MODELS_OFFER, PASSAGE, WITHOUT_MODELS, consent_text
from streamauth.core.names import canonical, printable
from streamauth.core.results import Person
from streamauth.enrolment.saving import check_enrolment
from streamauth.ui.qt.display import has_display

_READ_ALOUD = f"\nFace the camera and read this aloud:\n\n{PASSAGE}\n"
_KEEP_LOOKING = "\nFace the camera, and move your head a little. You need not speak.\n"


def enroll(options: Namespace) -> int:
    if options.manifest:
        return _enroll_staff(options)
    if options.name is None:
        raise SettingsError("Give a name, or a staff list with --manifest.")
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


def _enroll_staff(options: Namespace) -> int:
    from streamauth.admin.staff import enroll_staff, read_staff

    if options.name is not None or options.service or options.mode == "add":
        raise SettingsError("--manifest takes no name, and neither --add nor --service.")
    site, staff, states = authenticator(options), read_staff(options.manifest), Counter[str]()
    should_hint = site.should_offer_models()
    with progress_bars() as progress:
        progress("Enrolling", 0, len(staff))
        for name, state, flaws in enroll_staff(site, staff, options.mode == "replace", options.twin):
            states[state] += 1
            progress("Enrolling", states.total(), len(staff))
            for flaw in flaws:
                print(printable(f"{options.manifest}, {flaw} Left out: {name!r}."), file=sys.stderr)
            if not sys.stderr.isatty():  # Where there is no bar to see.
                print(printable(f"{states.total()}/{len(staff)} {name}: {state}"), file=sys.stderr)
    print(f"Enrolled {states['enrolled']}. Already here: {states['unchanged']}. Failed: {states['failed']}.")
    if should_hint:
        print(MODELS_ADVICE)
    return 2 if states["failed"] else 0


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
    print(_KEEP_LOOKING if site.store.people.is_face_only(canonical(options.name)) else _READ_ALOUD, file=sys.stderr)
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
        header = ("Name", "Enrolled", "Faces", "Speech", "PIN", "Keypad", "Account", "Number", "Method", "State")
        print_table(header, map(_row, people))
    else:
        print("Nobody is enrolled. Run 'streamauth enroll NAME'.", file=sys.stderr)
    return 0


def _row(person: Person) -> tuple[str, ...]:
    state = "needs to enrol again" if person.needs_enrolment else "ready" if person.has_sample else "ready, no sample"
    state = state if person.enrolled_at else "PIN only" if person.has_pin else "not enrolled"
    if person.damaged:
        is_mendable = person.damaged == "templates" and not person.needs_enrolment
        state = f"damaged {person.damaged}; {'rebuilt at the next attempt' if is_mendable else state}"
    facts = (
        (person.enrolled_at[:10], str(person.portraits), f"{person.speech_s:.0f} s")
        if person.enrolled_at
        else ("",) * 3
    )
    method = " + ".join(filter(None, [person.method or "site" * person.needs_pin, "PIN" * person.needs_pin]))
    ways = (person.keypad_name or "", person.account or "", person.number or "", method)
    return person.name, *facts, "yes" * person.has_pin, *ways, state


def rename(options: Namespace) -> int:
    site = authenticator(options)
    site.rename(options.old, options.new)
    held = site.store.credentials.of(name := canonical(options.new))
    typed = (
        f" At a kiosk's keypad they type: {site.store.credentials.keypad_name(name)}" if held and held.pin_hash else ""
    )
    print(f"Renamed {options.old} to {name}.{typed}")
    return 0


def remove(options: Namespace) -> int:
    authenticator(options).remove(options.name)
    print(f"Removed {options.name}.")
    return 0


def erase(options: Namespace) -> int:
    print(f"Erased the {options.part} of {len(authenticator(options).erase(options.part, options.name))}.")
    return 0
