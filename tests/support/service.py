"""A running service, and requests to it."""

import getpass
import os
import threading
from contextlib import contextmanager

from streamauth.service.protocol import ask
from streamauth.service.server import Service

ME = getpass.getuser()


@contextmanager
def serving(login, path):
    with Service(login, path) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def request(path, **fields):
    return ask(str(path), {os.geteuid()}, fields, lambda _: None, 60)
