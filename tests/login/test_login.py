"""A login from start to end."""

from support import A, B, clip, log_in, scripted

from streamauth import Authenticator, Login


def test_a_login_by_name_or_by_walking_up(fleet):
    assert log_in(scripted(fleet())).liveness_checked
    assert log_in(scripted(fleet()), None).person == A
    assert not log_in(scripted(fleet()), B)
    refused = log_in(scripted(fleet(), "intruder")).for_login()
    assert (refused["reason_code"], "score" in refused) == ("not_recognised", False)


def test_the_default_phrase_is_fresh_so_a_replay_fails(site):
    shown, replay = set(), Login(site, devices=scripted(site).source)
    assert not any(replay.run(A, lambda prompt: shown.add(prompt.phrase)) for _ in range(2))
    assert len(shown) == 2


def test_an_attempt_has_a_deadline(site):
    endless = Login(Authenticator(attempt_s=2), devices=lambda: clip(seconds=60))
    assert log_in(endless).seconds < 2.2
