"""The commands and their options. Each names the function that runs it, so ``--help`` imports none of them."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from streamauth.login.protocol import DEFAULT_SOCKET


class _Parser(argparse.ArgumentParser):
    _is_mixing = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Lets options come between a command's arguments, as in ``verify NAME --json FILE``."""
        if self._subparsers or self._is_mixing or "--" in (args or []):
            return super().parse_known_args(args, namespace)
        self._is_mixing = True
        return self.parse_known_intermixed_args(args, namespace)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See '{self.prog} --help'.\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print("streamauth", version("streamauth"))
        parser.exit()


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _count(text: str, most: int = 256) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= most:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1 to {most}")
    return int(text)


def _overrides() -> argparse.ArgumentParser:
    """Options that every command takes, before or after its name."""
    parser = _Parser(add_help=False, argument_default=argparse.SUPPRESS)
    group = parser.add_argument_group("overriding the settings")
    group.add_argument("--preset", choices=["default", "paper"], help="'paper' is the reliability paper's system")
    group.add_argument("--streams", type=_names, metavar="A,B", help="the streams to score")
    group.add_argument("--fusion", metavar="NAME", help="reliability, fixed, coverage, deviation, product or a plugin")
    group.add_argument("--models", metavar="DIR", help="take neural models from this folder")
    group.add_argument("--camera", metavar="NAME", help="a camera's name, path or index")
    group.add_argument("--microphone", metavar="NAME", help="a microphone's name or index")
    group.add_argument("--store", metavar="URL", help="share people through postgresql://user@host/database")
    return parser


def make_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="streamauth",
        description="Real-time face and voice authentication. With no command, it opens the window.",
        parents=[_overrides()],
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    parser.set_defaults(run="views:live")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(name: str, run: str, about: str, json: bool = False, within: Any = commands) -> argparse.ArgumentParser:
        made = within.add_parser(
            name, help=about, description=f"{about[0].upper()}{about[1:]}.", parents=[_overrides()]
        )
        made.set_defaults(run=run)
        if json:
            made.add_argument("--json", action="store_true", help="print JSON")
        return made

    command("live", "views:live", "open the window")
    demo = command("demo", "views:demo", "run on a simulated cast, with no devices")
    demo.add_argument("--headless", action="store_true", help="use the terminal instead of a window")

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
    days = partial(_count, most=3650)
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

    command("doctor", "inventory:doctor", "check the installation, devices, light, levels and store", json=True)
    command("devices", "inventory:devices", "list cameras and microphones", json=True)
    command("plugins", "inventory:plugins", "list streams, fusion rules and plugins", json=True)
    models = command("models", "models:show", "list the neural models", json=True).add_subparsers(metavar="ACTION")
    fetch = command("fetch", "models:fetch", "download YuNet and SFace from their publisher", within=models)
    fetch.add_argument("--voice", action="store_true", help="WeSpeaker's ResNet34 too (27 MB), which needs calibrating")
    command("forget", "models:forget", "go on without models that are gone", within=models)

    evaluate = command("evaluate", "measuring:evaluate", "measure error rates on a manifest of files", json=True)
    calibrate = command("calibrate", "measuring:calibrate", "refit the streams' calibration on a site's own files")
    for each in (evaluate, calibrate):
        each.add_argument(
            "manifest",
            metavar="MANIFEST",
            type=Path,
            nargs="?" if each is calibrate else None,
            help="a CSV file with columns person,role,file",
        )
        each.add_argument("--aligned", action="store_true", help="pictures are already cropped faces")
    calibrate.add_argument("--reset", action="store_true", help="go back to the shipped calibration")
    calibrate.epilog = "With no manifest it scores the enrolled people against each other, and only gets stricter."
    bench = command("bench", "benchmarking:bench", "measure latency and CPU", json=True)
    bench.add_argument("files", metavar="FILE", nargs="*", type=Path, help="videos (default: the simulated cast)")
    bench.add_argument("--live", action="store_true", help="use the camera and microphone for 20 seconds")
    bench.add_argument("--people", metavar="N", type=partial(_count, most=20_000), help="fill the gallery up to N")
    bench.add_argument("--report", metavar="DIR", type=Path, help="write a page with histograms and stages")
    bench.add_argument("--compare", metavar="OLD.json", type=Path, help="show what changed since that run")
    reproduce = command("reproduce", "reproducing:reproduce", "print the two papers' tables", json=True)
    about = "holds any of yale/aligned, voices.csv, talking.csv, clean.csv and harsh.csv"
    reproduce.add_argument("folders", metavar="FOLDER", type=Path, nargs="+", help=about)
    reproduce.add_argument("--only", type=_names, metavar="A,B", help="some of yale, voices, talking, clean, harsh")
    for each in (evaluate, calibrate, reproduce):
        each.add_argument("--jobs", metavar="N", type=_count, default=1, help="how many cores to use (default: 1)")
    evaluate.add_argument("--scores", metavar="OUT.csv", type=Path, help="write every trial's score and decision")
    evaluate.add_argument("--report", metavar="DIR", type=Path, help="write a page with plots, and all the figures")
    return parser
