import json
import sys
from contextlib import closing
from itertools import groupby, islice

import pytest
from support import A, scripted

from streamauth import Authenticator, SettingsError
from streamauth.core.reasons import Reason
from streamauth.core.results import Result
from streamauth.kiosk.grant import grant
from streamauth.kiosk.round import Kiosk
from streamauth.kiosk.simulated import simulated_login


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
    assert 1 < granted[0].seconds < 5.5  # The kiosk has run for longer.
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
