"""The one way to exit status 0, with everything around the PAM client made up."""

from types import SimpleNamespace

import pytest

from streamauth import pam

GRANTED = {"accepted": True, "account": "ada"}


@pytest.fixture
def status(monkeypatch):
    def run(answer=GRANTED, at_seat=(True, True), isolated=True, **variables):
        seats, usual = iter(at_seat), {"PAM_TYPE": "auth", "PAM_USER": "ada"}
        monkeypatch.setattr(
            pam, "sys", SimpleNamespace(argv=["pam", "--docked"], flags=SimpleNamespace(isolated=isolated))
        )
        monkeypatch.setattr(pam, "_pam_variables", lambda: usual | variables)
        monkeypatch.setattr(pam.os, "getppid", lambda: 1)
        monkeypatch.setattr(pam.seat, "whereabouts", lambda: None)
        monkeypatch.setattr(pam.seat, "is_at_seat", lambda *_: next(seats))
        monkeypatch.setattr(pam, "ask", lambda *_: answer)
        return pam.main()

    return run


def test_it_takes_the_services_yes_for_that_account_at_the_screen(status):
    assert status() == 0


@pytest.mark.parametrize(
    "change",
    [
        {"answer": GRANTED | {"accepted": "yes"}},
        {"answer": GRANTED | {"account": "bob"}},
        {"answer": None},
        {"at_seat": (False, True)},
        {"at_seat": (True, False)},
        {"isolated": False},
        {"PAM_TYPE": "account"},
        {"PAM_USER": "", "answer": GRANTED | {"account": ""}},
        {"PAM_RHOST": "elsewhere"},
        {"SSH_CONNECTION": "elsewhere"},
        {"PAM_SERVICE": "sshd"},
    ],
)
def test_and_nothing_less(status, change):
    assert status(**change) == 1
