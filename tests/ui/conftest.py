import sys
from contextlib import ExitStack

import pytest
from support import film, sound
from support.devices import FakeCamera, FakePortAudio, live_source

from streamauth.ui.qt.launch import destroying


@pytest.fixture
def open_window(qt, monkeypatch):
    """Makes a main window, whose devices show Simulated A."""
    from streamauth.ui.qt.window import MainWindow

    monkeypatch.setitem(sys.modules, "sounddevice", FakePortAudio(sound("visit")))

    def make(site, devices=None):
        camera = FakeCamera(film("visit"))
        window = windows.enter_context(destroying(MainWindow(site, {}, devices or (lambda _: live_source(camera)))))
        window.camera = camera
        window.show()
        return window

    with ExitStack() as windows:
        yield make
