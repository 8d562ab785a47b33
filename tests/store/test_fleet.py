"""Kiosks that share one store."""

from support import A, log_in, scripted

from streamauth.core.cast import clip_path


def test_enrolment_and_removal_reach_a_running_kiosk(fleet):
    running = scripted(fleet())
    assert log_in(running, None)
    fleet().remove(A)
    assert not log_in(running, None)
    fleet().enroll("Back again", clip_path("a"))
    assert log_in(running, None).person == "Back again"


def test_an_unreachable_database_refuses_without_showing_its_password(site, command):
    status, _, errors = command("verify", A, clip_path("visit"), "--store", "postgresql://kiosk:hunter2@127.0.0.1:1/x")
    assert (status, errors.count("\n"), "hunter2" in errors) == (2, 1, False)


def test_the_demo_and_the_evaluation_never_touch_a_shared_store(site, command, tmp_path):
    site.home.settings.write_text('store = "postgresql://127.0.0.1:1/none"\n')
    (tmp_path / "m.csv").write_text(f"person,role,file\na,enroll,{clip_path('a')}\na,probe,{clip_path('visit')}\n")
    assert command("evaluate", tmp_path / "m.csv")[0] == 0
    assert command("demo", "--headless", "--store", "postgresql://127.0.0.1:1/none")[0] == 0
