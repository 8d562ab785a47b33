"""Delivers events to a command and a webhook, with retries. It is a program of its own, on the standard library alone.

Each line of its input is an order from `streamauth.login.events`. It ends when that does and all is tried.
"""

import base64
import hmac
import json
import math
import subprocess
import sys
import threading
import time
import urllib.request
from collections.abc import Callable, Iterable
from contextlib import suppress
from http.client import HTTPException
from itertools import count
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

TIMEOUT_S, RETRIES_S, MOST_WAITING = 5.0, (1.0, 5.0, 30.0, 120.0, 600.0), 1000
Order = dict[str, Any]


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def _post(order: Order) -> None:
    """Signed as the Standard Webhooks specification has it."""
    body, event_id, now = json.dumps(order["event"]).encode(), order["event"]["id"], str(int(time.time()))
    key = base64.b64decode(Path(order["secret"]).read_text("utf-8-sig").strip().removeprefix("whsec_"), validate=True)
    if len(key) < 16:
        raise ValueError(f"the secret in {order['secret']} is too short")
    signature = base64.b64encode(hmac.digest(key, f"{event_id}.{now}.".encode() + body, "sha256")).decode()
    headers = {"webhook-id": event_id, "webhook-timestamp": now, "webhook-signature": f"v1,{signature}"}
    request = urllib.request.Request(order["webhook"], body, headers | {"Content-Type": "application/json"})
    urllib.request.build_opener(_NoRedirects).open(request, timeout=TIMEOUT_S).close()


def _run(order: Order) -> None:
    line = json.dumps(order["event"]) + "\n"
    subprocess.run(order["command"], input=line, text=True, timeout=TIMEOUT_S, check=True)


SINKS: dict[str, Callable[[Order], None]] = {"command": _run, "webhook": _post}


def try_once(sink: str, order: Order) -> str:
    """Why it failed, if it did. That is also left in a file until a try succeeds, for ``streamauth status``."""
    trouble, note = "", Path(order["failures"]).with_suffix(f".{sink}-failed")
    try:
        SINKS[sink](order)
    except (OSError, ValueError, HTTPException, subprocess.SubprocessError) as error:
        trouble = f"The event {sink} fails: {str(error).rstrip('.')}."
    with suppress(OSError):
        if trouble:
            note.touch(0o600)
            note.write_text(trouble, "utf-8")
        else:
            note.unlink(missing_ok=True)
    return trouble


def _serve(sink: str, orders: SimpleQueue[Order | None]) -> None:
    """One that fails waits apart, and so holds up no later one."""
    waiting: dict[int, tuple[float, int, Order]] = {}  # By arrival: when it is due, and how often it has failed.
    is_open, numbers = True, count()
    while is_open or waiting:
        first = min(waiting, key=lambda n: waiting[n][0], default=None)
        left_s = math.inf if first is None else max(waiting[first][0] - time.monotonic(), 0)
        try:
            if (order := orders.get(timeout=None if first is None else left_s)) is None:
                is_open = False
            else:
                waiting[next(numbers)] = time.monotonic(), 0, order
                if len(waiting) > MOST_WAITING:
                    del waiting[min(waiting)]
        except Empty:
            assert first is not None
            _, failures, order = waiting.pop(first)
            if try_once(sink, order) and failures < len(RETRIES_S):
                waiting[first] = time.monotonic() + RETRIES_S[failures], failures + 1, order


def deliver(lines: Iterable[str]) -> None:
    queues = {sink: SimpleQueue[Order | None]() for sink in SINKS}
    threads = [threading.Thread(target=_serve, args=each) for each in queues.items()]
    for thread in threads:
        thread.start()
    for line in lines:
        with suppress(ValueError):  # A full pipe can cut a line short.
            order = json.loads(line)
            for sink in filter(order.get, SINKS):
                queues[sink].put(order)
    for queue, thread in zip(queues.values(), threads, strict=True):
        queue.put(None)
        thread.join()


if __name__ == "__main__":
    deliver(sys.stdin)
