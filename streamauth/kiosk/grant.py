"""What a kiosk does on a success."""

import json
import os
import subprocess

from streamauth.core.errors import SettingsError
from streamauth.core.results import Result
from streamauth.login.events import event
from streamauth.site.site import Site

_COMMAND_S = 10


def grant(site: Site, result: Result) -> None:
    """Run the site's command, or else print the event. The name is never part of a command line."""
    line = json.dumps(event(site, "login", **result.for_login()))
    if not (command := site.settings.kiosk_command):
        print(line, flush=True)
        return
    environment = os.environ | {"STREAMAUTH_PERSON": result.person or ""}
    try:
        subprocess.run(command, input=f"{line}\n", text=True, env=environment, timeout=_COMMAND_S, check=True)
    except (OSError, subprocess.SubprocessError) as error:
        site.store.audit.note("command", result.person, "failed", at_door=True)
        raise SettingsError(f"The kiosk's command failed: {error}") from error
