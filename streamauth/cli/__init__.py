"""The ``streamauth`` command. It parses, wires, prints and sets the exit status."""

import io
import json
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from streamauth.cli.options import make_parser
from streamauth.core.errors import StreamAuthError
from streamauth.core.names import printable
from streamauth.core.process import collect_garbage_seldom, use_one_core

ERROR = 2


def main(arguments: Sequence[str] | None = None) -> int:
    if "PAM_TYPE" in os.environ:
        # Before parsing, since pam_exec takes any exit status of 0, even that of --help, as a login.
        return _fail("This command refuses to run under PAM, where only streamauth.pam is a login.", as_json=False)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    options = make_parser().parse_args(arguments)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("streamauth").setLevel(logging.INFO)
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    use_one_core()
    collect_garbage_seldom()
    as_json = getattr(options, "json", False)
    module, function = options.run.split(":")
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return int(getattr(import_module(f"streamauth.cli.{module}"), function)(options))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ERROR
    except StreamAuthError as error:
        return _fail(str(error), as_json)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.", as_json)
    except Exception as error:  # Python's own status would be 1, which here means a refusal.
        if os.environ.get("STREAMAUTH_DEBUG"):
            logging.exception("Traceback:")
        return _fail(f"Unexpected failure: {error!r}. Set STREAMAUTH_DEBUG=1 for a traceback.", as_json)
    finally:
        signal.signal(signal.SIGTERM, previous)


def _fail(message: str, as_json: bool) -> int:
    print(f"streamauth: {printable(message)}", file=sys.stderr)
    if as_json:
        refusal = {"accepted": False, "person": None, "score": None, "reason": message, "reason_code": "error"}
        print(json.dumps(refusal | {"liveness_checked": False}))
    return ERROR
