"""The options of the commands that enrol, check, log in and administer a site's people."""

from functools import partial
from pathlib import Path

from streamauth.cli.options.common import Commands, count
from streamauth.service.protocol import DEFAULT_SOCKET


def add(command: Commands) -> None:
    enroll = command("enroll", "people:enroll", "enrol a person, live or from files")
    enroll.add_argument("name", metavar="NAME")
    enroll.add_argument("files", metavar="FILE", nargs="*", help="videos, or pictures and sounds, of this person")
    mode = enroll.add_mutually_exclusive_group()
    mode.add_argument("--add", dest="mode", action="store_const", const="add", help="add to their enrolment")
    mode.add_argument("--replace", dest="mode", action="store_const", const="replace", help="replace their enrolment")
    enroll.add_argument("--twin", action="store_true", help="allow that they match someone who is already enrolled")
    enroll.set_defaults(mode="new")

    verify = command("verify", "attempts:verify", "check whether this is the named person", json=True)
    verify.add_argument("name", metavar="NAME")
    for each in (verify, command("identify", "attempts:identify", "say which enrolled person this is", json=True)):
        each.add_argument("file", metavar="FILE", nargs="?", help="a video with sound (default: camera and microphone)")
        each.epilog = "This shows a match, not a login. Exit status: 0 accepted, 1 refused, 2 error."

    verify.add_argument("--prompt", metavar="WORDS", help="also check that FILE says these words, with live lips")

    listing = command("list", "people:list_people", "list the enrolled people", json=True)
    command("remove", "people:remove", "erase a person").add_argument("name", metavar="NAME")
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
    for each in (pin, bind):
        each.add_argument("name", metavar="NAME")
        each.add_argument("--clear", action="store_true", help="take it away")
    bind.add_argument("account", metavar="ACCOUNT", nargs="?")
    for each in (enroll, listing, login, bind):
        each.add_argument("--service", action="store_true", help="ask the running service to do it")
    for each in (enroll, listing, login, bind, serve):
        each.add_argument("--socket", default=DEFAULT_SOCKET, help="the service's (default: %(default)s)")
    unlock = command("unlock", "administration:unlock", "clear failed attempts")
    unlock.add_argument("name", metavar="NAME", nargs="?", help="default: this kiosk's own")
    audit = command("audit", "administration:audit", "list logins and administrative changes", json=True)
    audit.add_argument("--csv", action="store_true", help="print CSV")
    days = partial(count, most=3650)
    audit.add_argument("--keep-days", metavar="N", type=days, help="set how long the store keeps its log")
    audit.add_argument("--prune", action="store_true", help="erase what is older than that by this machine's date")
    command("init", "administration:init", "start an empty store under a key that exists already")
    restore = command("import", "administration:import_", "add the people of an export")
    restore.add_argument(
        "--replace", action="store_true", help="also those who are already here, of whom nothing stays"
    )
    for each in (command("export", "administration:export", "back everyone up under a passphrase"), restore):
        each.add_argument("file", metavar="FILE", type=Path)
    command("key", "administration:key", "add a key, or rotate to it").add_argument("action", choices=["add", "rotate"])
