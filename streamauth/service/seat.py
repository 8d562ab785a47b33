"""Proof from systemd-logind that this process acts for whoever is at this machine's own screen."""

import ctypes
import os
from dataclasses import dataclass
from pathlib import Path

_SEAT = "seat0"


@dataclass(frozen=True)
class Session:
    uid: int
    kind: str | None
    """logind's class, such as ``user``, ``greeter`` or ``manager``."""
    seat: str | None
    is_active: bool
    is_remote: bool
    display: str | None = None

    @property
    def is_at_seat(self) -> bool:
        return self.seat == _SEAT and self.is_active and not self.is_remote


@dataclass(frozen=True)
class Whereabouts:
    sessions: list[Session]
    own: Session | None
    """The one that this process runs in, or was started from."""
    owner_uid: int | None
    """The user whose session or service manager runs this process. None within a system service."""
    uid: int
    console: str | None
    """The virtual terminal that is on the screen, such as ``tty2``."""


def is_at_seat(found: Whereabouts, service: str, tty: str, trust_desktop: bool) -> bool:
    """`service` and `tty` are PAM's. Where nothing proves it, the answer is no."""
    # A user's service manager and polkit agent act for all of that user's sessions, and do not say for which.
    theirs = [each for each in found.sessions if each.uid == found.owner_uid and not _is_manager(each)]
    is_only_local = any(s.is_at_seat for s in theirs) and all(s.seat and not s.is_remote for s in theirs)
    if service.startswith("polkit") and not is_only_local:
        return False
    if found.own and not _is_manager(found.own):
        return found.own.is_at_seat
    if found.owner_uid is not None:
        return trust_desktop and is_only_local
    # A login screen, where there is no session yet: root asks about the terminal or display that is being shown.
    in_front = [session for session in found.sessions if session.is_at_seat]
    shown = {found.console, *(session.display for session in in_front)} - {None, ""}
    return found.uid == 0 and all(s.kind == "greeter" for s in in_front) and tty.removeprefix("/dev/") in shown


def _is_manager(session: Session) -> bool:
    return (session.kind or "").startswith("manager")


def whereabouts() -> Whereabouts:
    """Through sd-login(3). The few strings that it allocates last until this short-lived process ends."""
    logind = ctypes.CDLL("libsystemd.so.0")

    def text(function: str, subject: bytes | int) -> str | None:
        answer = ctypes.c_char_p()
        return os.fsdecode(answer.value or b"") if logind[function](subject, ctypes.byref(answer)) >= 0 else None

    def user(function: str, subject: bytes | int) -> int | None:
        answer = ctypes.c_uint32()
        return answer.value if logind[function](subject, ctypes.byref(answer)) >= 0 else None

    names = ctypes.POINTER(ctypes.c_char_p)()
    count = logind.sd_get_sessions(ctypes.byref(names))
    sessions = {
        name.decode(): Session(
            uid,
            text("sd_session_get_class", name),
            text("sd_session_get_seat", name),
            logind.sd_session_is_active(name) > 0,
            logind.sd_session_is_remote(name) != 0,
            text("sd_session_get_display", name),
        )
        for name in (names[n] for n in range(count))
        if (uid := user("sd_session_get_uid", name)) is not None
    }
    # A terminal may move its shell out of the session's control group. The kernel's audit session goes along.
    own = sessions.get(text("sd_pid_get_session", 0) or _line("/proc/self/sessionid") or "")
    owner_uid = user("sd_pid_get_owner_uid", 0)
    return Whereabouts([*sessions.values()], own, owner_uid, os.getuid(), _line("/sys/class/tty/tty0/active"))


def _line(path: str) -> str | None:
    return Path(path).read_text().strip() if Path(path).exists() else None
