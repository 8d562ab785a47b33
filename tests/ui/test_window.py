"""The window's behaviour, off screen."""

import sys

from support import A, B, film, settle, sound

from streamauth import Authenticator, DeviceError
from streamauth.enrolment import collector
from streamauth.login.methods import set_method


def test_a_first_run_leads_through_enrolment_to_a_match(open_window, monkeypatch):
    monkeypatch.setattr(collector, "_GUIDED_SPEECH_S", 4)
    monkeypatch.setattr(collector, "_GUIDED_FACE_S", 3)
    window = open_window(Authenticator())
    window.start_live()
    panel = window.enrolment
    settle(panel.name.isVisible)
    assert panel.fetch.isVisible()
    panel.name.setText("<b>Ada</b>")
    assert not panel.start.isEnabled()
    panel.consent.click()
    window.camera.draw = lambda t: film("visit")(t) // 9
    panel.start.click()
    settle(lambda: "too dark" in panel.advice.text())
    window.camera.draw = film("visit")
    settle(panel.done.isVisible)
    panel.done.click()
    settle(lambda: window.status.verdict.text() == "Match: <b>Ada</b>")
    assert window.plots.isVisible()
    settle(lambda: "frames/s" in window.status.timing.text())
    window.camera.draw = film("stranger")
    sys.modules["sounddevice"].say(sound("stranger"))
    settle(lambda: window.status.verdict.text() == "Unknown")
    window.close()
    assert (window.camera.released, sys.modules["sounddevice"].streams) == (window.camera.opened, [])


def test_people_are_chosen_and_removed_in_the_window(open_window, site):
    from PySide6.QtWidgets import QMessageBox

    window = open_window(site)
    window.start_live()
    settle(lambda: window.status.verdict.text() == f"Match: {A}")
    people = window.toolbar.people
    people.setCurrentText(B)
    people.activated.emit(people.currentIndex())
    settle(lambda: window.status.verdict.text() == "Unknown")
    window.toolbar.remove.click()
    next(button for button in window.findChild(QMessageBox).buttons() if button.text() == "Erase").click()
    settle(lambda: people.count() == 2)
    assert [person.name for person in site.people()] == [A]


def test_an_enrolled_name_needs_a_choice_and_cancelling_changes_nothing(open_window, site):
    before, window = site.people(), open_window(site)
    window.start_live()
    settle(window.toolbar.enrol.isEnabled)
    window.toolbar.enrol.click()
    panel = window.enrolment
    panel.name.setText(B)
    panel.consent.click()
    assert not panel.start.isEnabled()
    panel.replace.click()
    panel.start.click()
    settle(lambda: window.status.verdict.text() == "Enrolling")
    panel.cancel.click()
    settle(lambda: window.status.verdict.text() == f"Match: {A}")
    assert window.plots.isVisible()
    assert site.people() == before


def test_a_chosen_device_is_remembered_without_harm_to_the_settings_file(open_window, site):
    site.home.settings.write_text("# mine\nmemory_s = 5\n")
    window = open_window(site)
    window.start_live()
    box = window.toolbar.devices["microphone"]
    box.setCurrentText("USB Microphone")
    box.activated.emit(box.currentIndex())
    assert site.home.settings.read_text() == '# mine\nmemory_s = 5\nmicrophone = "USB Microphone"\n'


def test_with_no_devices_the_window_says_so_and_offers_the_demo(open_window, home):
    def missing(_):
        raise DeviceError("No camera was found.")

    window = open_window(Authenticator(), missing)
    window.start_live()
    settle(window.demo_button.isVisible)
    assert window.trouble.text() == "No camera was found."
    window.demo_button.click()
    settle(lambda: window.status.verdict.text() == "Enrolling")
    assert "Simulated" in window.preview.badge
    assert not home.exists()


def test_someone_matched_by_face_alone_is_not_asked_to_read(open_window, site):
    set_method(site, A, "face-speech")
    window = open_window(site)
    window.start_live((A, "replace"))
    settle(window.enrolment.name.isVisible)
    window.enrolment.consent.click()
    window.enrolment.start.click()
    settle(lambda: "need not speak" in window.enrolment.task.text())
