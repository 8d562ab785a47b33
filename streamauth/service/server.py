"""``streamauth serve``: warm kernels, the devices and the store, behind a socket that knows who is calling."""

import logging
import os
import pwd
import socket
import socketserver
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from streamauth.core.errors import ServiceError, StreamAuthError
from streamauth.core.results import Mode
from streamauth.enrolment.recording import guided_sample
from streamauth.enrolment.saving import check_enrolment, enroll_sample
from streamauth.login.login import Login
from streamauth.login.prompt import Narrator
from streamauth.service.accounts import bind_account, person_of
from streamauth.service.protocol import Message, Receiver, peer_of, send
from streamauth.site.people import list_people

_REQUEST_BYTES, _REQUEST_S = 4096, 2.0
_CONNECTIONS_PER_USER = 4
_LEAST_GAP_S = 0.3
Say = Callable[[str], None]


class Request(BaseModel):
    """There is no field for a recording or a phrase, and any other field is refused."""

    model_config = ConfigDict(extra="forbid", strict=True)

    action: Literal["login", "pin", "enroll", "bind", "list"]
    account: str | None = None
    name: str | None = None
    pin: str | None = None
    mode: Mode = "new"
    twin: bool = False


def _account_of(uid: int) -> str | None:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return None


class Service(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, login: Login, path: Path) -> None:
        self._login, self._site, self._path = login, login.site, path
        self._busy, self._lock, self._connections = threading.Lock(), threading.Lock(), Counter[int]()
        self._answered_s: dict[int, float] = {}
        self._is_bound = False
        login.warm_up()
        path.parent.mkdir(mode=0o755, parents=True, exist_ok=True)
        if path.is_socket():
            with socket.socket(socket.AF_UNIX) as probe:
                if probe.connect_ex(str(path)) == 0:
                    raise ServiceError(f"Another service is already listening on {path}.")
            path.unlink()
        super().__init__(str(path), socketserver.BaseRequestHandler)
        self._is_bound = True
        path.chmod(0o666)  # Anyone may connect. What they may ask depends on who the kernel says they are.

    def server_close(self) -> None:
        super().server_close()
        if self._is_bound:
            self._path.unlink(missing_ok=True)

    def finish_request(self, request: socket.socket | tuple[bytes, socket.socket], client_address: object) -> None:
        assert isinstance(request, socket.socket)
        uid = peer_of(request)[1]
        with self._lock:
            self._connections[uid] += 1
            is_flooding = self._connections[uid] > _CONNECTIONS_PER_USER
        with suppress(OSError):
            send(request, {"error": "Too many connections."} if is_flooding else self._reply(request, uid))
        with self._lock:
            self._connections[uid] -= 1

    def _reply(self, connection: socket.socket, uid: int) -> Message:
        try:
            asked = Request(**Receiver(connection, _REQUEST_BYTES).receive(time.monotonic() + _REQUEST_S))
        except (ValidationError, ValueError, OSError, RecursionError):
            return {"error": "The request is not understood."}
        is_administrator = uid in (0, os.geteuid())
        is_own = asked.action in ("login", "pin") and asked.name is None and asked.account in (None, _account_of(uid))
        if not is_administrator and not (is_own and _account_of(uid)):
            return {"error": "Only the administrator may ask that. You can log in as yourself."}
        if not is_administrator and time.monotonic() - self._answered_s.get(uid, 0) < _LEAST_GAP_S:
            return {"error": "Too many requests."}
        if not self._busy.acquire(timeout=0.2):
            return {"error": "The service is busy with another attempt."}
        try:
            connection.settimeout(0.5)
            send(connection, {"say": ""})
            self._site.store.audit.actor = _account_of(uid) or str(uid)
            account = asked.account if is_administrator else _account_of(uid)
            # The narrator's empty lines fail once the caller has gone, which ends the attempt.
            return self._act(asked, account, lambda text: send(connection, {"say": text}))
        except StreamAuthError as error:
            return {"error": str(error)}
        except OSError:
            raise
        except Exception:
            logging.getLogger("streamauth").exception("A request failed.")
            return {"error": "The service failed. Its log says why."}
        finally:
            self._answered_s[uid] = time.monotonic()
            self._busy.release()

    def _act(self, asked: Request, account: str | None, say: Say) -> Message:
        self._site.refresh()
        if asked.action == "list":
            return {"people": [asdict(person) for person in list_people(self._site)]}
        if asked.action == "bind":
            bind_account(self._site, asked.name or "", account)
            return {}
        if asked.action == "enroll":
            check_enrolment(self._site, asked.name or "", asked.mode)
            sample = guided_sample(self._login.source(), self._site.pipeline.detector, Narrator(say).enrolment)
            person = enroll_sample(self._site, asked.name or "", sample, asked.mode, asked.twin)
            self._login.warm_up()
            return {"person": asdict(person)}
        name = asked.name if account is None else person_of(self._site.store, account)
        if asked.action == "pin":
            result = self._login.with_pin(name or "", asked.pin or "")
        else:
            result = self._login.run(name, Narrator(say).login, lambda: asked.pin)
        if result and account is not None and person_of(self._site.store, account) != name:
            raise ServiceError(f"The account {account!r} was bound to someone else meanwhile.")
        return result.for_login() | {"account": account}
