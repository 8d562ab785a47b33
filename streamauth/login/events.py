"""Tells other systems what happens at the door. Another process delivers it, so nothing here waits for them."""

from __future__ import annotations

import base64
import json
import logging
import math
import os
import subprocess
import sys
import threading
import time
import uuid
import weakref
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from streamauth.core.home import Home, write_private
from streamauth.store.audit import stamp

if TYPE_CHECKING:
    from streamauth.login.refusals import Ended
    from streamauth.site.site import Site


def secret_path(home: Home) -> Path:
    return home.key.with_name("webhook.secret")


def _failure_path(home: Home) -> Path:
    return home.key.with_name("events.failed")


def delivery_trouble(home: Home) -> str:
    """Why the last try at delivering an event failed, if it did."""
    paths = [_failure_path(home).with_suffix(f".{sink}-failed") for sink in ("command", "webhook")]
    with suppress(OSError):
        return " ".join(path.read_text("utf-8") for path in paths if path.exists())
    return ""


def event(site: Site, kind: str, **fields: Any) -> dict[str, Any]:
    return {"event": kind, "time": stamp(time.time()), "kiosk": site.store.audit.kiosk} | fields


def order(site: Site, kind: str, **fields: Any) -> dict[str, Any]:
    """An event and where it goes, as `streamauth.login.delivery` takes it. The first webhook makes the secret."""
    settings, secret = site.settings, secret_path(site.home)
    if settings.event_webhook and not secret.exists():
        with suppress(FileExistsError):
            write_private(secret, b"whsec_" + base64.b64encode(os.urandom(32)) + b"\n", overwrite=False)
    return {
        "event": event(site, kind, id=uuid.uuid4().hex, **fields),
        "command": settings.event_command,
        "webhook": settings.event_webhook,
        "secret": str(secret),
        "failures": str(_failure_path(site.home)),
    }


class Events:
    def __init__(self, site: Site) -> None:
        self._site, self._lock = site, threading.Lock()
        self._courier: subprocess.Popen[bytes] | None = None
        self.troubles: dict[str, str] = {}
        """What is wrong now, by the part that it is wrong with."""

    def attempt(self, ended: Ended) -> None:
        """It says no more than the person at the door is told."""
        if ended.result:
            self.send("login", **ended.result.for_login())
        else:
            self.send("refusal", **ended.result.for_login(), claimed=ended.claimed, counted=ended.is_counted)
        for (kind, name), wait_s in ended.lockouts:
            person, wait = None if kind == "kiosk" else name, None if math.isinf(wait_s) else math.ceil(wait_s)
            self.send("lockout", of=kind, person=person, wait_s=wait)

    def trouble(self, part: str, text: str) -> None:
        """Only a change is an event. An empty `text` says that the part works."""
        if self.troubles.get(part, "") != text:
            self.troubles = self.troubles | {part: text}
            self.send("fault", part=part, reason=text) if text else self.send("recovery", part=part)

    def send(self, kind: str, **fields: Any) -> None:
        if not (self._site.settings.event_command or self._site.settings.event_webhook):
            return
        try:
            line = json.dumps(order(self._site, kind, **fields)).encode() + b"\n"
            with self._lock:
                os.write(self._pipe(), line)
        except OSError as error:
            logging.getLogger("streamauth").warning("An event was lost: %s", error)

    def _pipe(self) -> int:
        if self._courier is None or self._courier.poll() is not None:
            # It outlives a command that has ended, so it must hold none of that command's output open.
            self._courier = subprocess.Popen(
                [sys.executable, "-I", str(Path(__file__).with_name("delivery.py"))],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            assert self._courier.stdin
            weakref.finalize(self, self._courier.stdin.close)
            if os.name == "posix":
                os.set_blocking(self._courier.stdin.fileno(), False)
        assert self._courier.stdin
        return self._courier.stdin.fileno()
