"""``login``, ``kiosk``, ``serve`` and ``pam``."""

import getpass
import json
import logging
import os
import sys
import tempfile
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

from streamauth.cli.common import ask_service, authenticator, secret
from streamauth.core.errors import DeviceError, SettingsError
from streamauth.login.claims import by_name
from streamauth.login.login import Login
from streamauth.login.narrator import Narrator
from streamauth.login.upkeep import Upkeep
from streamauth.service.protocol import check_linux
from streamauth.ui.qt.display import has_display


def login(options: Namespace) -> int:
    if options.pin and options.name is None and not options.service:
        raise SettingsError("A PIN needs a name.")
    answer = _through_service(options) if options.service else _here(options)
    if options.json:
        print(json.dumps(answer))
    else:
        print(f"Logged in: {answer['person']}." if answer["accepted"] else f"Refused. {answer['reason']}")
    return 0 if answer["accepted"] is True else 1


def _through_service(options: Namespace) -> dict[str, Any]:
    check_linux()
    request = {"action": "pin" if options.pin else "login", "name": options.name}
    if options.name is None and os.geteuid():
        request["account"] = getpass.getuser()
    return ask_service(options, request | {"pin": secret("PIN") if options.pin or options.with_pin else None}, 130)


def _here(options: Namespace) -> dict[str, Any]:
    attempt = Login(authenticator(options))
    if options.pin:
        return attempt.with_pin(options.name, secret("PIN")).for_login()

    show = Narrator(lambda text: print(text, end="\n" * bool(text), file=sys.stderr, flush=True)).login
    # An unknown name or a missing device is reported before the seconds that warming up takes.
    if by_name(attempt.site.store, options.name).method != "pin":
        attempt.site.engine(options.name)
        attempt.source()
        attempt.warm_up(options.name)
    return attempt.run(options.name, show, partial(secret, "PIN")).for_login()


def kiosk(options: Namespace) -> int:
    if not has_display():
        raise DeviceError("There is no display for the kiosk.")
    from streamauth.kiosk.grant import grant
    from streamauth.kiosk.round import Kiosk
    from streamauth.kiosk.simulated import simulated_login
    from streamauth.ui.qt.launch import open_kiosk

    if options.demo:
        with tempfile.TemporaryDirectory(prefix="streamauth-kiosk-") as folder:
            open_kiosk(Kiosk(simulated_login(folder), grant=lambda _: None), is_simulated=True)
        return 0
    site = authenticator(options)
    open_kiosk(Kiosk(Login(site), partial(grant, site)), is_simulated=False)
    return 1  # However the window ended, that is no success.


def serve(options: Namespace) -> int:
    check_linux()
    from streamauth.service.server import Service

    logins = Login(authenticator(options))
    with Service(logins, Path(options.socket)) as service, Upkeep(logins, is_kiosk=False):
        logging.getLogger("streamauth").info("Listening on %s", options.socket)
        service.serve_forever()
    return 1


def pam(options: Namespace) -> int:
    on = {"on": True, "off": False, "status": None}[options.state]
    answer = ask_service(options, {"action": "switch", "account": options.user, "on": on}, 10)
    if account := answer["account"]:
        print(f"Face login is {'off' if account in answer['off_for'] else 'on'} for {account}.")
    if not account or not answer["machine"]:
        print(f"Face login is {'on' if answer['machine'] else 'off'} for this machine.")
    if not account and answer["off_for"]:
        print(f"It is off for: {', '.join(answer['off_for'])}.")
    return 0
