"""The time from starting a process to its first reading."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import astuple

from streamauth.core.errors import StreamAuthError
from streamauth.site.site import Site

_CHILD = """
import json, pathlib, sys, time
from streamauth.core.process import use_one_core
use_one_core()
from streamauth import Authenticator
from streamauth.core.home import Home
from streamauth.loading.warmup import warm_up
from streamauth.core.cast import clip_path
home, settings = json.load(sys.stdin)
site = Authenticator(Home(*map(pathlib.Path, home)), **settings)
warm_up(site.engine())
next(site.readings(clip_path("visit")))
print(time.time())
"""


def start_seconds(site: Site, is_cold: bool) -> float:
    """Cold is the first run of an installation, which compiles the kernels."""
    given = json.dumps([[str(path) for path in astuple(site.home)], site.settings.model_dump()])
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | ({"NUMBA_CACHE_DIR": empty} if is_cold else {})
        started = time.time()
        command = [sys.executable, "-P", "-c", _CHILD]
        done = subprocess.run(command, input=given, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise StreamAuthError(f"Timing the start failed: {done.stderr.strip().splitlines()[-1:]}")
    return float(done.stdout) - started
