"""The service's socket: one JSON request, then JSON lines until a last one. It imports nothing heavy."""

import json
import socket
import struct
import time
from collections.abc import Callable, Collection
from typing import Any

from streamauth.core.errors import ServiceError

DEFAULT_SOCKET = "/run/streamauth/socket"
MAX_LINE_BYTES = 1 << 22
Message = dict[str, Any]


def peer_of(connection: socket.socket) -> tuple[int, int]:
    """The process and user ids at the other end, as the kernel knows them."""
    pid, uid, _ = struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    return pid, uid


def send(connection: socket.socket, message: Message) -> None:
    connection.sendall(json.dumps(message).encode() + b"\n")


class Receiver:
    def __init__(self, connection: socket.socket, most_bytes: int) -> None:
        self._connection, self._most_bytes, self._held = connection, most_bytes, b""

    def receive(self, deadline: float) -> Message:
        """By a time on the monotonic clock, however slowly the bytes come."""
        while b"\n" not in self._held:
            self._connection.settimeout(max(deadline - time.monotonic(), 1e-3))
            if not (block := self._connection.recv(65536)) or time.monotonic() > deadline:
                raise ConnectionError("the other side hung up or ran out of time")
            if len(self._held) + len(block) > self._most_bytes:
                raise ValueError("the message is too long")
            self._held += block
        line, self._held = self._held.split(b"\n", 1)
        if not isinstance(message := json.loads(line), dict):
            raise ValueError("the message is not a JSON object")
        return message


def check_linux() -> None:
    if not hasattr(socket, "SO_PEERCRED"):
        raise ServiceError("The service, and the Unix accounts that it logs in to, need Linux.")


def ask(path: str, owners: Collection[int], request: Message, show: Callable[[str], None], limit_s: float) -> Message:
    """The service's answer. `show` is given what it says to the user meanwhile."""
    deadline = time.monotonic() + limit_s
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(1)
            connection.connect(path)
            if peer_of(connection)[1] not in owners:
                raise ServiceError(f"The socket {path} belongs to a user who is not trusted.")
            send(connection, request)
            receiver = Receiver(connection, MAX_LINE_BYTES)
            # The service answers at once, so one that is stopped or stuck does not cost the whole limit.
            message = receiver.receive(min(deadline, time.monotonic() + 2))
            while "say" in message:
                if message["say"]:
                    show(str(message["say"]))
                message = receiver.receive(deadline)
    except (OSError, ValueError) as error:
        raise ServiceError(
            f"The service at {path} does not answer: {getattr(error, 'strerror', None) or error}."
        ) from error
    if "error" in message:
        raise ServiceError(str(message["error"]))
    return message
