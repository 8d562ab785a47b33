import json
import sys
from contextlib import closing
from itertools import groupby, islice

import pytest
from support import A, scripted, settle

from streamauth import Authenticator, SettingsError
from streamauth.login.grant import grant
from streamauth.login.kiosk import Kiosk
from streamauth.login.simulated import simulated_login
from streamauth.reasons import Reason
from streamauth.results import Result
from streamauth.simulation.script import CAST_PIN


def test_the_round_with_a_person_a_stranger_and_a_replay(tmp_path):
    granted = []
    with closing(Kiosk(simulated_login(tmp_path, speed=0), granted.append).screens()) as screens:
        stages = [list(same)[-1] for _, same in islice(groupby(screens, lambda screen: screen.stage), 14)]
    shown = [screen for screen in stages if screen.stage != "linger"]
    assert [screen.stage for screen in shown[:8]] == [
        "idle",
        "approach",
        "prompt",
        "granted",
        "idle",
        "approach",
        "prompt",
        "refused",
    ]
    assert [result.person for result in granted] == [A]
    assert all(screen.picture is None for screen in stages if screen.stage in ("idle", "granted", "refused"))
    assert "words" in shown[11].detail


def test_success_runs_the_command_without_a_shell_or_prints_an_event(site, tmp_path, capfd):
    result = Result(True, "$(touch x); -rf", 20, 7, 2, Reason.MATCH, True)
    grant(site, result)
    event = json.loads(capfd.readouterr().out)
    assert (event["person"], "score" in event) == (result.person, False)
    code = "import os, sys; print(sys.argv[1:], os.environ['STREAMAUTH_PERSON'], len(input()) > 50)"
    grant(Authenticator(kiosk_command=[sys.executable, "-c", code, "a b; c"]), result)
    assert capfd.readouterr().out.strip() == f"['a b; c'] {result.person} True"


def test_a_failed_command_is_not_shown_as_a_success(site):
    broken = Authenticator(kiosk_command=[sys.executable, "-c", "raise SystemExit(1)"])
    with pytest.raises(SettingsError):
        grant(broken, Result(True, A, 20, 7, 2, Reason.MATCH))
    headlines = {screen.headline for screen in Kiosk(scripted(broken), lambda result: grant(broken, result)).screens()}
    assert "Out of order" in headlines
    assert f"Welcome, {A}" not in headlines


@pytest.mark.parametrize("by_touch", [True, False])
def test_a_pin_by_touch_or_by_keyboard_alone_and_no_way_to_close(qt, tmp_path, by_touch):
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QPushButton

    from streamauth.gui.kiosk import KioskWindow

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
