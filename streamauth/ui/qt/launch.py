"""Starts Qt, once it is known that Qt can start."""

import gc
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from streamauth.capture.permission import ask_for_camera
from streamauth.core.results import Mode, Person
from streamauth.site.site import Site
from streamauth.ui.qt.display import check_display

if TYPE_CHECKING:
    from PySide6.QtCore import QCoreApplication
    from PySide6.QtWidgets import QWidget

    from streamauth.capture.live import LiveSource
    from streamauth.kiosk.round import Kiosk
    from streamauth.ui.events import Step
    from streamauth.ui.qt.window import MainWindow

W = TypeVar("W", bound="QWidget")


def application() -> "QCoreApplication":
    check_display()
    from PySide6.QtWidgets import QApplication

    made = QApplication.instance() or QApplication(["streamauth"])
    QApplication.setStyle("Fusion")
    # Python's default lets a repaint keep the engine's thread waiting for 5 ms at each of its many turns.
    sys.setswitchinterval(1e-4)
    return made


def run_until_closed(stop: Callable[[], object]) -> None:
    from PySide6.QtCore import QTimer

    running, interrupted = application(), []
    # Python handles a signal only while it runs, so a timer wakes it to look.
    before = {n: signal.signal(n, lambda n, _: interrupted.append(n)) for n in (signal.SIGINT, signal.SIGTERM)}
    timer = QTimer(interval=200)
    timer.timeout.connect(lambda: interrupted and running.exit())
    timer.start()
    try:
        running.exec()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        stop()
    if interrupted:
        raise KeyboardInterrupt


@contextmanager
def destroying(window: W) -> Iterator[W]:
    """A widget may be destroyed only on Qt's thread, and the garbage collector runs on whichever it likes."""
    from PySide6.QtCore import QCoreApplication, QEvent

    try:
        yield window
    finally:
        window.close()
        window.deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()


def _main_window(site: Site, overrides: dict[str, Any], *devices: Any) -> "AbstractContextManager[MainWindow]":
    application()
    from streamauth.ui.qt.window import MainWindow

    return destroying(MainWindow(site, overrides, *devices))


def open_window(
    site: Site, overrides: dict[str, Any], start: Callable[["MainWindow"], None], light: bool, large_text: bool
) -> int:
    with _main_window(site, overrides) as window:
        window.view_menu.light.setChecked(light)
        window.view_menu.resize_text(large_text)
        window.show()
        start(window)
        run_until_closed(window.close)
    return 0


def enrol_in_window(site: Site, name: str, mode: Mode, twin: bool) -> Person | None:
    with _main_window(site, {}) as window:
        window.allows_twin = twin
        window.show()
        window.start_live((name, mode))
        run_until_closed(window.close)
        return window.enrolled


def time_window(
    site: Site, source: "LiveSource", on_step: Callable[["Step"], bool], on_paint: Callable[[float], None]
) -> str:
    """Show `source` until `on_step` returns True. Returns the name of Qt's platform."""
    running = application()
    from PySide6.QtGui import QGuiApplication

    with _main_window(site, {}, lambda _: source) as window:
        window.stepped.connect(lambda step: on_step(step) and running.exit())
        window.stopped.connect(running.exit)
        window.preview.painted.connect(on_paint)
        window.resize(1280, 800)
        window.setEnabled(False)
        window.show()
        window.start_live()
        run_until_closed(window.close)
    return QGuiApplication.platformName()


def open_kiosk(kiosk: "Kiosk", is_simulated: bool) -> None:
    running = application()
    from streamauth.ui.qt.kiosk import KioskWindow

    if not is_simulated:
        ask_for_camera()
    window = KioskWindow(kiosk, is_simulated)
    window.ended.connect(running.exit)
    window.setGeometry(window.screen().geometry())  # A kiosk may have no window manager to do this.
    window.showFullScreen()
    window.activateWindow()
    run_until_closed(window.stop)
    if window.error:
        raise window.error
