"""Events on their way to a command, and to a server on loopback."""

import base64
import hashlib
import hmac
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import OTHER_PIN, PIN, python, wait_for
from support.door import quick_hashes

from streamauth import Authenticator, Login, SettingsError
from streamauth.login import delivery, events
from streamauth.login.pins import set_pin


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append((self.path, self.headers, body))
        self.server.may_answer.wait()
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 204)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hook(home, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(delivery, "RETRIES_S", (0.01, 0.01))
    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        server.received, server.statuses, server.may_answer = [], [], threading.Event()
        server.may_answer.set()
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        home.mkdir()
        (home / "settings.toml").write_text(f'event_webhook = "http://127.0.0.1:{server.server_port}/hook"\n')
        yield server
        server.may_answer.set()
        server.shutdown()


def deliver(*kinds):
    delivery.deliver([json.dumps(events.order(Authenticator(), kind)) for kind in kinds])


def kinds(hook):
    return [json.loads(body)["event"] for *_, body in hook.received]


def test_logins_refusals_and_lockouts_reach_a_signed_webhook_and_a_command(hook, home, monkeypatch, tmp_path):
    quick_hashes(monkeypatch)
    (lines := tmp_path / "lines").touch()
    append = [sys.executable, "-c", "import sys; open(sys.argv[1], 'a').write(sys.stdin.read())", str(lines)]
    login = Login(Authenticator(event_command=append, kiosk_name="lobby"))
    set_pin(login.site.store, "Ada", PIN)
    for pin in (PIN, *[OTHER_PIN] * 5):
        login.with_pin("Ada", pin)
    wait_for(lambda: len(hook.received) == lines.read_text().count("\n") == 7)
    assert kinds(hook) == ["login", *["refusal"] * 5, "lockout"]
    assert lines.read_bytes().splitlines() == [body for *_, body in hook.received]
    key = base64.b64decode((home / "webhook.secret").read_text().removeprefix("whsec_"))
    for _, headers, body in hook.received:
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        assert base64.b64decode(headers["webhook-signature"][3:]) == hmac.new(key, signed, hashlib.sha256).digest()
    refusal = json.loads(hook.received[1][2])
    assert (refusal["kiosk"], refusal["claimed"], refusal["person"], "score" in refusal) == (
        "lobby",
        "Ada",
        None,
        False,
    )
    assert refusal["seconds"] > 0


def test_a_server_that_never_answers_holds_up_no_login(hook):
    hook.may_answer.clear()
    set_pin(Authenticator().store, "Ada", PIN)
    assert python("-m", "streamauth", "login", "Ada", "--pin", input=PIN).stdout == "Logged in: Ada.\n"
    wait_for(lambda: hook.received)
    assert kinds(hook)[0] == "login"


def test_a_failure_is_tried_again_under_the_same_id_and_holds_up_no_later_event(hook, monkeypatch):
    monkeypatch.setattr(delivery, "RETRIES_S", (0.3, 0.01))
    hook.statuses += [500, 204, 302]
    deliver("first", "second")
    assert sorted(kinds(hook)) == ["first"] * 3 + ["second"]
    assert len({headers["webhook-id"] for _, headers, _ in hook.received}) == 2
    assert {path for path, *_ in hook.received} == {"/hook"}
    assert not events.delivery_trouble(Authenticator().home)


def test_in_the_end_it_is_given_up_and_the_administrator_is_told(hook, monkeypatch, command):
    monkeypatch.setattr(delivery, "TIMEOUT_S", 0.05)
    hook.may_answer.clear()
    deliver("lost")
    wait_for(lambda: len(hook.received) == 3)
    Authenticator().store.audit.note("anything")
    assert "webhook fails" in command("status")[1] and "timed out" in command("status")[1]
    assert command("test-event")[0] == 1
    monkeypatch.setattr(delivery, "TIMEOUT_S", 60)
    hook.may_answer.set()
    assert command("test-event")[0] == 0
    assert json.loads(command("status", "--json")[1])["events"] is None


def test_a_command_that_hangs_is_ended(monkeypatch):
    monkeypatch.setattr(delivery, "TIMEOUT_S", 0.05)
    site = Authenticator(event_command=[sys.executable, "-c", "import time; time.sleep(600)"])
    assert "timed out" in delivery.try_once("command", events.order(site, "test"))


@pytest.mark.parametrize("address", ["ftp://example.invalid/x", "example.invalid", "https://a:b@example.invalid/"])
def test_a_webhook_is_a_plain_web_address(address):
    with pytest.raises(SettingsError, match="event_webhook"):
        Authenticator(event_webhook=address)
