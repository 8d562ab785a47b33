"""The kiosk's window, off screen."""

import time
from itertools import count, repeat

import pytest
from support import PIN, A, settle
from support.door import Door

from streamauth import Login
from streamauth.capture.recording import Recording
from streamauth.capture.replay import Replay
from streamauth.core.cast import clip_path
from streamauth.core.chunks import Batch
from streamauth.kiosk.round import Kiosk
from streamauth.login.methods import set_number
from streamauth.login.pins import set_pin


@pytest.mark.parametrize("by_touch", [True, False])
def test_a_pin_by_touch_or_by_keyboard_alone_and_no_way_to_close(qt, site, by_touch):
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QPushButton

    from streamauth.ui.qt.kiosk import KioskWindow

    granted = []
    set_pin(site.store, A, PIN)
    empty = Login(site, devices=lambda: Replay(repeat(Recording(clip_path("empty"))), 1))
    window = KioskWindow(Kiosk(empty, granted.append), is_simulated=False)
    window.resize(1024, 768)
    window.show()

    def enter(text):
        if by_touch:
            keys = {button.text(): button for button in window.keypad.findChildren(QPushButton) if button.isVisible()}
            for key in (*text.replace(" ", ""), "OK"):
                keys[key].click()
        else:
            QTest.keyClicks(window.focusWidget(), text)
            QTest.keyClick(window.focusWidget(), Qt.Key.Key_Return)

    try:
        settle(window.buttons["use-pin"].isVisible)
        QTest.keyClick(window, Qt.Key.Key_Q, Qt.KeyboardModifier.ControlModifier)
        assert not window.close()
        window.buttons["use-pin"].click() if by_touch else QTest.keyClick(window, Qt.Key.Key_P)
        settle(lambda: window.stage == "name")
        enter("simulated a")
        settle(lambda: window.stage == "pin")
        enter(PIN)
        settle(lambda: window.stage == "granted")
        assert ([result.person for result in granted], window.keypad.field.text()) == ([A], "")
        assert window.preview.picture is None
    finally:
        window.stop()


def test_a_badge_reader_needs_no_key_first_and_the_buttons_are_translated(qt, monkeypatch):
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    from streamauth.ui.qt.kiosk import KioskWindow

    door, granted = Door(monkeypatch, kiosk_language="de"), []
    set_pin(door.site.store, "Guest", PIN)
    set_number(door.site, "Guest", "4711P")
    door.login.source = lambda _: (time.sleep(0.01) or Batch(n / 1000) for n in count())
    window = KioskWindow(Kiosk(door.login, granted.append), is_simulated=False)
    window.show()
    try:
        settle(window.buttons["use-number"].isVisible)
        assert (window.headline.text(), window.buttons["use-pin"].text()) == ("Willkommen", "Mit PIN  (P)")
        for stage, text in (("pin", "0004711p"), ("granted", PIN)):
            QTest.keyClicks(window.focusWidget() or window, text)
            QTest.keyClick(window.focusWidget() or window, Qt.Key.Key_Return)
            settle(lambda stage=stage: window.stage == stage)
        assert [result.person for result in granted] == ["Guest"]
    finally:
        window.stop()
