"""Naming cameras, choosing among them, and macOS's permission."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from support import film
from support.devices import FakeCamera

from streamauth import DeviceError
from streamauth.capture import cameras, permission
from streamauth.capture.cameras import candidates, open_camera
from streamauth.core.cast import clip_path

KINDS = {
    "colour": lambda: FakeCamera(film("visit")),
    "busy": lambda: FakeCamera(film("visit"), "busy"),
    "starved": lambda: FakeCamera(film("visit"), "starved"),
    "placeholder": lambda: FakeCamera(film("visit"), "frozen"),
    "shuttered": lambda: FakeCamera(lambda _: np.zeros((48, 64, 3), "u1")),
    "infrared": lambda: FakeCamera(lambda time_s: film("visit")(time_s)[..., [1, 1, 1]]),
    "OBS Virtual": lambda: FakeCamera(film("stranger")),
}


@pytest.fixture
def plug(monkeypatch, tmp_path):
    """Lists a camera of each kind, under that name. `paths` are theirs as the system gives them."""
    film("visit")(0)
    for name, value in (("_LINKS", tmp_path), ("_CLASS", tmp_path), ("_last_choice", [])):
        monkeypatch.setattr(cameras, name, value)

    def these(*kinds, paths="abcdefg"):
        fakes = [KINDS[kind]() for kind in kinds]
        listed = [SimpleNamespace(index=n, name=f"{kind} camera", path=paths[n]) for n, kind in enumerate(kinds)]
        monkeypatch.setattr(cameras, "enumerate_cameras", lambda _: listed[::-1])
        monkeypatch.setattr(cv2, "VideoCapture", lambda index, _: fakes[index])
        ticks = iter(range(10_000))  # So a trial lasts some frames, however slowly they come.
        monkeypatch.setattr(cameras, "now_s", lambda: next(ticks) * 0.3)
        return fakes

    return these


def test_with_no_setting_the_first_usable_camera_is_taken_and_named(plug, caplog):
    fakes = plug("OBS Virtual", "infrared", "busy", "starved", "placeholder", "shuttered", "colour")
    with caplog.at_level(logging.INFO, "streamauth"):
        assert open_camera(None) is fakes[-1]
    assert "Using the camera 'colour camera'" in caplog.text
    assert [fake.opened - fake.released for fake in fakes] == [0] * 6 + [1]
    assert (open_camera(None), fakes[1].opened) == (fakes[-1], 1)


def test_an_infrared_camera_will_do_when_there_is_no_better(plug):
    fakes = plug("shuttered", "infrared")
    assert open_camera(None) is fakes[1]


def test_a_virtual_camera_is_used_when_named_and_never_in_place_of_a_busy_one(plug):
    fakes = plug("busy", "OBS Virtual")
    with pytest.raises(DeviceError, match="Another program"):
        open_camera(None)
    assert open_camera("obs") is fakes[1]


def test_cameras_are_chosen_by_name_or_index(plug):
    plug("colour", "infrared")
    assert [candidates(wanted)[0].index for wanted in ("COLOUR", "infrared camera", 1, "1")] == [0, 1, 1, 1]
    with pytest.raises(DeviceError, match="Several cameras"):
        candidates("camera")
    with pytest.raises(DeviceError, match="Found: 'colour camera'"):
        candidates(5)
    with pytest.raises(DeviceError, match="There is no camera"):
        open_camera(str(clip_path("visit")))


def test_two_of_one_model_keep_their_keys_when_their_indices_swap_or_one_goes(plug):
    plug("colour", "colour", paths="ab")
    first, second = (device.key for device in cameras.cameras())
    plug("colour", "colour", paths="ba")
    assert [[device.index for device in candidates(key)] for key in (first, second)] == [[1], [0]]
    plug("colour", paths="b")
    assert candidates(second)[0].index == 0
    with pytest.raises(DeviceError, match="There is no camera"):
        candidates(first)


def test_on_linux_twins_go_by_their_sockets_since_they_share_a_link_by_id(plug, tmp_path):
    nodes = [str(tmp_path / f"video{n}") for n in range(3)]
    for link, node in (("by-id/twin", 1), ("by-id/ir", 2), *((f"by-path/socket{n}", n) for n in range(3))):
        (tmp_path / link).parent.mkdir(exist_ok=True)
        (tmp_path / link).symlink_to(nodes[node])
    plug("colour", "colour", "infrared", paths=nodes)
    expected = [str(tmp_path / link) for link in ("by-path/socket0", "by-path/socket1", "by-id/ir")]
    assert [device.key for device in cameras.cameras()] == expected


class FakeFoundation:
    """The prompt is answered only once it was asked for and the main thread's run loop has turned."""

    AVMediaTypeVideo = "vide"

    def __init__(self, answer):
        self.status, self.answer, self.was_asked = 0, answer, False
        self.AVCaptureDevice = self.NSRunLoop = self.NSDate = self

    def authorizationStatusForMediaType_(self, _):
        return self.status

    def requestAccessForMediaType_completionHandler_(self, *_):
        self.was_asked = True

    def currentRunLoop(self):
        return self

    def dateWithTimeIntervalSinceNow_(self, seconds):
        return seconds

    def runUntilDate_(self, _):
        if self.was_asked and threading.current_thread() is threading.main_thread():
            self.status = self.answer


def test_macos_is_asked_on_the_main_thread_and_its_answer_is_explained(plug, monkeypatch):
    (fake,), foundation = plug("colour"), FakeFoundation(answer=3)
    monkeypatch.setattr(permission, "_foundation", lambda: foundation)
    with ThreadPoolExecutor(1) as other:
        other.submit(permission.ask_for_camera).result()
        assert "not yet allowed" in str(other.submit(open_camera, None).exception())
        permission.ask_for_camera()
        assert other.submit(open_camera, None).result() is fake
    foundation.status = 2
    with pytest.raises(DeviceError, match="System Settings"):
        open_camera(None)
