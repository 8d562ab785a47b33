"""The kiosk's window, off screen."""

import pytest
from support import A, settle

from streamauth.core.cast import CAST_PIN
from streamauth.kiosk.round import Kiosk
from streamauth.kiosk.simulated import simulated_login


@pytest.mark.parametrize("by_touch", [True, False])
def test_a_pin_by_touch_or_by_keyboard_alone_and_no_way_to_close(qt, tmp_path, by_touch):
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QPushButton

    from streamauth.ui.qt.kiosk import KioskWindow

    granted = []
    window = KioskWindow(Kiosk(simulated_login(tmp_path), granted.append), is_simulated=False)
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
        enter(CAST_PIN)
        settle(lambda: window.stage == "granted")
        assert ([result.person for result in granted], window.keypad.field.text()) == ([A], "")
        assert window.preview.picture is None
    finally:
        window.stop()
