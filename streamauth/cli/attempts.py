"""``verify`` and ``identify``."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial

from streamauth.cli.common import authenticator
from streamauth.core.guidance import NOT_A_LOGIN
from streamauth.core.results import Result


def verify(options: Namespace) -> int:
    return _run(partial(authenticator(options).verify, options.name, prompt=options.prompt), options)


def identify(options: Namespace) -> int:
    return _run(authenticator(options).identify, options)


def _run(attempt: Callable[..., Result], options: Namespace) -> int:
    if options.file is not None:
        result = attempt(options.file)
    else:
        from streamauth.cli.terminal import TerminalView

        with TerminalView("Look at the camera and say a sentence.") as view:
            result = attempt(watch=view.show)
    if options.json:
        print(json.dumps(result.as_dict()))
    elif result.accepted:
        print(f"Accepted: {result.person} (score {result.score:.1f} after {result.seconds:.1f} s).", flush=True)
        checked = "The words and lips pass too, but a recording is not a login."
        print(checked if result.liveness_checked else NOT_A_LOGIN, file=sys.stderr)
    else:
        print(f"Refused. {result.reason.value}")
    return 0 if result.accepted else 1
