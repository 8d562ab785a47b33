import csv
import io
import math
import os
import shutil
import sys
import threading
import time
import uuid
from pathlib import Path

import pytest
from hypothesis import settings
from support import ROOT, A, B, require

from streamauth import Authenticator, DeviceError
from streamauth.core.cast import clip_path
from streamauth.core.process import use_one_core
from streamauth.store import backends, steady
from streamauth.store.people import read_enrolment
from streamauth.ui.qt.launch import application

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")
use_one_core()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own state, or leaves a thread behind."""
    monkeypatch.setenv("STREAMAUTH_HOME", str(tmp_path / "home"))
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "STREAMAUTH_DEBUG"):
        monkeypatch.delenv(name, raising=False)
    yield tmp_path / "home"
    for _ in range(50):
        left = [thread.name for thread in threading.enumerate() if thread.name in ("camera", "microphone", "engine")]
        if not left:
            break
        time.sleep(0.05)
    assert not left


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("STREAMAUTH_SHARED", ROOT.parent / "shared"))
    require((folder / "data").is_dir(), f"needs the evaluation data in {folder}")
    return folder


@pytest.fixture(scope="session")
def cast(tmp_path_factory):
    """Both simulated people, enrolled once. Tests that change a store use `site`."""
    made = Authenticator(tmp_path_factory.mktemp("cast"))
    made.enroll(A, clip_path("a"))
    made.enroll(B, clip_path("b"))
    return made


@pytest.fixture(scope="session")
def s1(shared, tmp_path_factory):
    """A site with GRID's speaker 1, who is in no background model, and his probes from the enrolment's light."""
    with (shared / "data/talking.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["file"].startswith("talking/s1/")]
    paths = {role: [shared / "data" / r["file"] for r in rows if r["role"] == role] for role in ("enroll", "probe")}
    made = Authenticator(tmp_path_factory.mktemp("s1"))
    made.enroll("s1", paths["enroll"])
    return made, paths["probe"]


@pytest.fixture
def site(cast, home):
    """A copy of `cast`, in STREAMAUTH_HOME."""
    shutil.copytree(cast.home.key.parent, home)
    return Authenticator()


@pytest.fixture(params=["sqlite", "postgresql"])
def address(request):
    """The `store` setting: None, and then a new PostgreSQL database."""
    if request.param == "sqlite":
        return None
    server = os.environ.get("STREAMAUTH_TEST_POSTGRES")
    require(server, "needs a PostgreSQL address in STREAMAUTH_TEST_POSTGRES")
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server}/{name}"


@pytest.fixture
def fleet(address, site, cast):
    """Makes kiosks that share one store, in which the cast is enrolled."""
    if address:
        site.home.settings.write_text(f'store = "{address}"\n')
        with site.store.database.transaction() as transaction:
            for person in (A, B):
                Authenticator().store.people.save(read_enrolment(transaction, person), None)

    def kiosk(**settings):
        made = Authenticator(**settings)
        made.pipeline, made.word_checker = cast.pipeline, cast.word_checker
        return made

    return kiosk


@pytest.fixture
def clock(monkeypatch):
    """Real time, as the store sees it, stands still until `clock[0]` is moved on. `clock[1]` sets the server's date."""
    now, uptime_s, date_s = [0, 0], math.ceil(steady.now_s()) + 60, math.ceil(time.time()) + 60
    monkeypatch.setattr(steady, "now_s", lambda: uptime_s + now[0])
    monkeypatch.setattr(backends.PostgreSQL, "server_s", lambda *_: date_s + now[0] + now[1])
    return now


@pytest.fixture
def typing(command, monkeypatch):
    def run(text, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO(text + "\r\n"))
        return command(*arguments)

    return run


@pytest.fixture
def command(capfd):
    """Runs the command line in this process: (exit status, output, errors)."""
    from streamauth.cli import main

    def run(*arguments):
        capfd.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return (status, *capfd.readouterr())

    return run


@pytest.fixture
def qt(monkeypatch):
    """Qt off screen. An exception in a slot, which Qt would only print, fails the test."""
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    try:
        running = application()
    except DeviceError as error:
        require(False, str(error))
    errors = []
    monkeypatch.setattr(sys, "excepthook", lambda *error: errors.append(error))
    yield
    running.processEvents()
    assert not errors
