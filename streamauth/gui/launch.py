"""Starts Qt, once it is known that Qt can start."""

import signal
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from streamauth.api import Authenticator, Mode
from streamauth.gui.display import check_display
from streamauth.results import Person

if TYPE_CHECKING:
    from streamauth.gui.window import MainWindow


def _run(site: Authenticator, overrides: dict[str, Any], start: Callable[["MainWindow"], None]) -> "MainWindow":
    check_display()
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from streamauth.gui.window import MainWindow

    application = QApplication.instance() or QApplication(["streamauth"])
    QApplication.setStyle("Fusion")
    window, interrupted = MainWindow(site, overrides), []
    window.show()
    start(window)
    # Python handles a signal only while it runs, so a timer wakes it to look.
    before = {n: signal.signal(n, lambda n, _: interrupted.append(n)) for n in (signal.SIGINT, signal.SIGTERM)}
    timer = QTimer(interval=200)
    timer.timeout.connect(lambda: interrupted and application.exit())
    timer.start()
    try:
        application.exec()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        window.close()
    if interrupted:
        raise KeyboardInterrupt
    return window


def open_window(site: Authenticator, overrides: dict[str, Any], demo: bool) -> int:
    _run(site, overrides, lambda window: window.start_demo() if demo else window.start_live())
    return 0


def enrol_in_window(site: Authenticator, name: str, mode: Mode) -> Person | None:
    return _run(site, {}, lambda window: window.start_live((name, mode))).enrolled
