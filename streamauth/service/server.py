"""``streamauth serve``: warm kernels, the devices and the store, behind a socket that knows who is calling."""

import logging
import os
import socket
import socketserver
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from streamauth.core.errors import ServiceError, StreamAuthError
from streamauth.login.login import Login
from streamauth.service.actions import Actions
from streamauth.service.protocol import Message, Receiver, peer_of, send
from streamauth.service.requests import Caller, Request

_REQUEST_BYTES, _REQUEST_S = 4096, 2.0
_CONNECTIONS_PER_USER = 4
_LEAST_GAP_S = 0.3


class Service(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, login: Login, path: Path) -> None:
        self._actions, self._path = Actions(login), path
        self._busy, self._lock, self._connections = threading.Lock(), threading.Lock(), Counter[int]()
        self._answered_s: dict[tuple[int, bool], float] = {}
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
        caller = Caller.of(uid, os.geteuid())
        if not caller.may_ask(asked):
            return {"error": "Only the administrator may ask that. You can log in as yourself."}
        if asked.pam is not None and not self._actions.switch.is_on(caller.account_in(asked)):
            return {"accepted": False, "reason": ""}
        kind = uid, bool(asked.pin)  # A lock screen sends a PIN that was typed ahead as soon as the look has ended.
        if not caller.is_administrator and time.monotonic() - self._answered_s.get(kind, 0) < _LEAST_GAP_S:
            return {"error": "Too many requests."}
        try:
            return self._act(asked, caller, connection)
        except StreamAuthError as error:
            return {"error": str(error)}
        except OSError:
            raise
        except Exception:
            logging.getLogger("streamauth").exception("A request failed.")
            return {"error": "The service failed. Its log says why."}
        finally:
            self._answered_s[kind] = time.monotonic()

    def _act(self, asked: Request, caller: Caller, connection: socket.socket) -> Message:
        connection.settimeout(0.5)
        send(connection, {"say": ""})
        if asked.action == "switch":
            return self._actions.turn_switch(asked, caller)
        if not self._busy.acquire(timeout=0.2):
            return {"error": "The service is busy with another attempt."}
        try:
            # The narrator's empty lines fail once the caller has gone, which ends the attempt.
            return self._actions.act(asked, caller, lambda text: send(connection, {"say": text}))
        finally:
            self._busy.release()
