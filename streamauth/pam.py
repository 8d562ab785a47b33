"""The client for ``pam_exec``. Run it as ``python -I -m streamauth.pam``; docs/pam.md explains the options.

Exit status 0 logs the user in, so there is exactly one way to it. Nothing heavy is imported, no state is read, and
nothing in the environment is used but PAM's own description of the login.
"""

import argparse
import os
import pwd
import re
import sys
from pathlib import Path

from streamauth.core.errors import ServiceError
from streamauth.service import seat
from streamauth.service.protocol import DEFAULT_SOCKET, Message, ask

_REFUSED = 1
_REMOTE_PROGRAMS = ("sshd", "dropbear", "mosh-server", "in.telnetd", "xrdp")
_LIDS = Path("/proc/acpi/button/lid")


def _options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="streamauth.pam", add_help=False, allow_abbrev=False)
    parser.add_argument("--socket", default=DEFAULT_SOCKET)
    parser.add_argument("--owner", default="root")
    parser.add_argument("--timeout", type=float, default=25)
    parser.add_argument("--wait", type=float, default=1.4)
    parser.add_argument("--docked", action="store_true")
    parser.add_argument("--desktop", action="store_true")
    parser.add_argument("--pin", choices=["second", "alone"])
    return parser.parse_args(arguments)


def _pam_variables() -> dict[str, str]:
    """pam_exec puts its own after those that the user can set, so one that comes twice is a forgery."""
    entries = [os.fsdecode(entry).partition("=") for entry in Path("/proc/self/environ").read_bytes().split(b"\0")]
    pairs = [(key, value) for key, _, value in entries if key.startswith(("PAM_", "SSH_CONNECTION"))]
    if len(dict(pairs)) != len(pairs):
        raise ServiceError("The PAM environment was tampered with.")
    return dict(pairs)


def _is_remote(variables: dict[str, str]) -> bool:
    """A server that was started from a local session passes that session on to its callers."""
    if variables.get("PAM_RHOST") or variables.get("SSH_CONNECTION") or variables.get("PAM_SERVICE") == "sshd":
        return True
    pid = os.getppid()
    while pid > 1:
        before, _, after = Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(")")
        if before.partition("(")[2].startswith(_REMOTE_PROGRAMS):
            return True
        pid = int(after.split()[1])
    return False


def _check_local(variables: dict[str, str], trust_desktop: bool) -> None:
    """Whoever sits at the camera must not let in someone who is elsewhere, as with sudo inside ssh."""
    service, tty = variables.get("PAM_SERVICE", ""), variables.get("PAM_TTY", "")
    if _is_remote(variables) or not seat.is_at_seat(seat.whereabouts(), service, tty, trust_desktop):
        raise ServiceError("No face login: nothing proves that this request comes from this machine's own screen.")


def _is_lid_closed() -> bool:
    return any("closed" in state.read_text() for state in _LIDS.glob("*/state"))


def _request(options: argparse.Namespace, account: str) -> Message | None:
    """None if there is nothing to ask, and PAM should go on to the password."""
    request: Message = {"action": "login", "account": account, "pam": os.getppid(), "wait_s": options.wait}
    if options.pin:
        # PAM's prompt is for the password too. That is no guess at the PIN, and never leaves this process.
        typed = sys.stdin.buffer.read(512).partition(b"\0")[0].decode(errors="replace").strip()
        if not re.fullmatch(r"\d{6,64}", typed):
            return None
        request |= {"pin": typed} | ({"action": "pin"} if options.pin == "alone" else {"needs_pin": True})
    return None if request["action"] == "login" and not options.docked and _is_lid_closed() else request


def _is_accepted(arguments: list[str]) -> bool:
    options, variables = _options(arguments), _pam_variables()
    if not sys.flags.isolated:
        raise ServiceError("Run the client with 'python -I', or the user's environment could replace it.")
    account = variables.get("PAM_USER")
    if variables.get("PAM_TYPE") != "auth" or not account:
        return False
    if (request := _request(options, account)) is None:
        return False
    _check_local(variables, options.desktop)
    owners = {0, pwd.getpwnam(options.owner).pw_uid}
    answer = ask(options.socket, owners, request, lambda text: print(text, flush=True), options.timeout)
    if answer.get("accepted") is not True:
        if reason := answer.get("reason", "Refused."):  # While it is switched off, there is none.
            print(reason)
        return False
    _check_local(variables, options.desktop)  # The screen may have gone to another session meanwhile.
    return answer.get("account") == account


def main() -> int:
    try:
        return 0 if _is_accepted(sys.argv[1:]) else _REFUSED
    except ServiceError as error:
        print(error)
    except BaseException:  # Even SystemExit, whose status could be 0.
        pass
    return _REFUSED


if __name__ == "__main__":
    sys.exit(main())
