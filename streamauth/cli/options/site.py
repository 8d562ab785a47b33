"""The options of the commands that enrol, check, log in and administer a site's people."""

import re
import time
from argparse import ArgumentTypeError
from datetime import datetime
from functools import partial
from pathlib import Path

from streamauth.cli.options.common import Commands, count
from streamauth.core.causes import CAUSES
from streamauth.core.methods import METHODS
from streamauth.core.reasons import Reason
from streamauth.service.protocol import DEFAULT_SOCKET


def add(command: Commands) -> None:
    enroll = command("enroll", "people:enroll", "enrol a person, live or from files")
    enroll.add_argument("name", metavar="NAME", nargs="?")
    enroll.add_argument("files", metavar="FILE", nargs="*", help="videos, or pictures and sounds, of this person")
    mode = enroll.add_mutually_exclusive_group()
    mode.add_argument("--add", dest="mode", action="store_const", const="add", help="add to their enrolment")
    mode.add_argument("--replace", dest="mode", action="store_const", const="replace", help="replace their enrolment")
    enroll.add_argument("--twin", action="store_true", help="allow that they match someone who is already enrolled")
    enroll.add_argument("--manifest", metavar="FILE", type=Path, help="enrol a staff list with columns person and file")
    enroll.set_defaults(mode="new")

    verify = command("verify", "attempts:verify", "check whether this is the named person", json=True)
    verify.add_argument("name", metavar="NAME")
    for each in (verify, command("identify", "attempts:identify", "say which enrolled person this is", json=True)):
        each.add_argument("file", metavar="FILE", nargs="?", help="a video with sound (default: camera and microphone)")
        each.epilog = "This shows a match, not a login. Exit status: 0 accepted, 1 refused, 2 error."

    verify.add_argument("--prompt", metavar="WORDS", help="also check that FILE says these words, with live lips")

    listing = command("list", "people:list_people", "list the enrolled people", json=True)
    command("remove", "people:remove", "erase a person").add_argument("name", metavar="NAME")
    rename = command("rename", "people:rename", "give a person another name, and keep all else")
    rename.add_argument("old", metavar="OLD")
    rename.add_argument("new", metavar="NEW")
    erase = command("erase", "people:erase", "erase stored voices or samples, and keep the rest")
    erase.add_argument("part", choices=["voices", "samples"])
    erase.add_argument("name", metavar="NAME", nargs="?", help="default: everyone's")

    login = command("login", "logins:login", "log someone in: a fresh phrase, liveness and lockout", json=True)
    login.add_argument("name", metavar="NAME", nargs="?", help="default: whoever it is")
    pins = login.add_mutually_exclusive_group()
    pins.add_argument("--pin", action="store_true", help="use the PIN instead of face and voice")
    pins.add_argument("--with-pin", action="store_true", help="with --service, send the PIN as a second factor")
    login.epilog = "Exit status: 0 logged in, 1 refused, 2 error."
    kiosk = command("kiosk", "logins:kiosk", "run a full-screen login")
    kiosk.add_argument("--demo", action="store_true", help="on the simulated cast, with a temporary store")
    serve = command("serve", "logins:serve", "keep everything warm behind a Unix socket, for PAM and scripts")

    pin = command("pin", "administration:pin", "set a person's PIN, typed or on standard input")
    bind = command("bind", "administration:bind", "let a person log in to a Unix account")
    number = command("number", "administration:number", "give a person a staff number, to type or on a badge")
    for each in (pin, bind, number):
        each.add_argument("name", metavar="NAME")
        each.add_argument("--clear", action="store_true", help="take it away")
    bind.add_argument("account", metavar="ACCOUNT", nargs="?")
    number.add_argument("number", metavar="NUMBER", nargs="?")
    method = command("method", "administration:method", "choose how a person logs in")
    method.add_argument("name", metavar="NAME")
    method.add_argument("method", choices=["site", *METHODS])
    method.add_argument("--with-pin", action="store_true", help="ask for their PIN as a second factor")
    pam = command("pam", "logins:pam", "switch face login through PAM off or on")
    pam.add_argument("state", choices=["off", "on", "status"], nargs="?", default="status")
    pam.add_argument("--user", metavar="ACCOUNT", help="default: your own, or for the administrator the whole machine")
    for each in (enroll, listing, login, bind):
        each.add_argument("--service", action="store_true", help="ask the running service to do it")
    for each in (enroll, listing, login, bind, serve, pam):
        each.add_argument("--socket", default=DEFAULT_SOCKET, help="the service's (default: %(default)s)")
    unlock = command("unlock", "administration:unlock", "clear failed attempts")
    unlock.add_argument("name", metavar="NAME", nargs="?", help="default: this kiosk's own")
    unlock.add_argument("--kiosk", help="another kiosk's walk-ups")
    _add_oversight(command)
    _add_maintenance(command)


def _moment(text: str) -> float:
    """A date, a time, or an age."""
    if age := re.fullmatch(r"([0-9]{1,6}) ?([mhdw])", text.strip()):
        return time.time() - int(age[1]) * {"m": 60, "h": 3600, "d": 86400, "w": 604800}[age[2]]
    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OverflowError, OSError):
        raise ArgumentTypeError(f"{text!r} is not like 2027-01-31, 2027-01-31T09:00, 12h or 7d") from None


def _outcome(text: str) -> str:
    codes = ("done", "begun", "failed", "abandoned", "renamed", *(reason.code for reason in Reason))
    if (outcome := text.strip().lower()) not in ("accepted", "refused", *CAUSES, *codes):
        raise ArgumentTypeError(f"{text!r} is not accepted, refused, an outcome's code, or one of {', '.join(CAUSES)}")
    return outcome


def _add_oversight(command: Commands) -> None:
    status = command("status", "oversight:status", "show lockouts, who must enrol again, and each kiosk", json=True)
    status.add_argument("--forget", metavar="KIOSK", help="stop listing a kiosk that was taken down")
    command("test-event", "oversight:test_event", "send one event to the site's event command and webhook")
    audit = command("audit", "oversight:audit", "list logins and administrative changes", json=True)
    audit.add_argument("--csv", action="store_true", help="print CSV")
    audit.add_argument("--person", metavar="NAME", help="only theirs, under earlier and later names too")
    audit.add_argument("--kiosk", metavar="NAME", help="only that kiosk's")
    audit.add_argument("--since", metavar="WHEN", type=_moment, help="a local date or time, or an age such as 7d")
    audit.add_argument(
        "--outcome", type=_outcome, help="accepted, refused, a class of refusal such as light, or a code"
    )
    audit.add_argument("--summary", action="store_true", help="count refusals by person and by kiosk, with advice")
    days = partial(count, most=3650)
    audit.add_argument("--keep-days", metavar="N", type=days, help="set how long the store keeps its log")
    audit.add_argument("--prune", action="store_true", help="erase what is older than that by this machine's date")


def _add_maintenance(command: Commands) -> None:
    command("init", "administration:init", "start an empty store under a key that exists already")
    restore = command("import", "administration:import_", "add the people of an export")
    restore.add_argument(
        "--replace", action="store_true", help="also those who are already here, of whom nothing stays"
    )
    for each in (command("export", "administration:export", "back everyone up under a passphrase"), restore):
        each.add_argument("file", metavar="FILE", type=Path)
    command("key", "administration:key", "add a key, or rotate to it").add_argument("action", choices=["add", "rotate"])
