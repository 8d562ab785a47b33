"""Naming microphones, and starting and restarting PortAudio."""

import sys

import numpy as np
import pytest
from support import wait_for
from support.devices import FakePortAudio

from streamauth import Authenticator, DeviceError
from streamauth.capture import live, microphones
from streamauth.capture.microphone import Microphone
from streamauth.capture.microphones import chosen_microphone


@pytest.fixture
def boot(monkeypatch, tmp_path_factory):
    """Starts with these microphones. `sockets` says where each card is plugged in, and `bus` is USB's number."""

    def start(*plugged, sockets=(), bus=1):
        root = tmp_path_factory.mktemp("sys")
        for card, socket in enumerate(sockets):
            (target := root / f"0000:00:14.0/usb{bus}/{bus}-{socket}/{bus}-{socket}:1.0").mkdir(parents=True)
            (root / f"card{card}").mkdir()
            (root / f"card{card}/device").symlink_to(target)
        monkeypatch.setattr(microphones, "_SOUND_CARDS", root)
        monkeypatch.setitem(sys.modules, "sounddevice", fake := FakePortAudio(np.zeros(16000), plugged=plugged))
        return fake

    return start


def keys():
    return [device.key for device in microphones.microphones()]


def test_a_saved_microphone_survives_new_card_numbers(boot):
    boot("Desk: USB Audio (hw:0,0)", "HDA: Analog (hw:1,0)", "HDA: Analog (hw:1,2)")
    saved = keys()
    boot("HDA: Analog (hw:0,0)", "HDA: Analog (hw:0,2)", "Desk: USB Audio (hw:1,0)")
    assert [chosen_microphone(key).index for key in saved] == [2, 0, 1]
    assert chosen_microphone("Desk: USB Audio (hw:0,0)").index == 2


def test_two_of_one_model_are_told_apart_by_their_sockets_and_never_swapped(boot):
    twins = "Desk: USB Audio (hw:0,0)", "Desk: USB Audio (hw:1,0)"
    boot(*twins, sockets=(3, 4))
    left, right = keys()
    with pytest.raises(DeviceError, match="Several microphones"):
        chosen_microphone("Desk: USB Audio")
    boot(*twins, sockets=(4, 3), bus=2)
    assert (chosen_microphone(left).index, chosen_microphone(right).index) == (1, 0)
    boot(twins[0], sockets=(4,))
    assert chosen_microphone(right).index == 0
    with pytest.raises(DeviceError, match="There is no microphone"):
        chosen_microphone(left)


def test_one_that_is_listed_under_each_host_api_needs_no_choice(boot):
    boot(("Headset", 0), ("Desk", 0), ("Desk", 0), ("Headset", 1))
    assert chosen_microphone("Headset").index == 0
    assert [chosen_microphone(key).index for key in keys()] == [0, 1, 2, 3]


def test_one_plugged_in_since_the_last_look_is_found(boot):
    boot().plugged.append("Desk")
    Microphone("Desk").check()
    assert keys() == ["Desk"]


def test_looking_for_a_missing_one_does_not_end_an_open_stream(boot):
    fake, working = boot("Desk"), Microphone()
    working.start()
    try:
        (stream,) = wait_for(lambda: fake.streams)
        with pytest.raises(DeviceError, match="There is no microphone"):
            Microphone("Headset").check()
        assert stream.active
    finally:
        working.stop()


def test_a_restart_that_fails_is_named_and_tried_again(boot):
    fake, microphone = boot(), Microphone()
    fake.can_start = False
    microphone.start()
    try:
        wait_for(lambda: "PortAudio cannot start" in microphone.fault)
        fake.can_start, fake.plugged = True, ["Desk"]
        wait_for(lambda: microphone.read(0))
    finally:
        microphone.stop()


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (OSError("PortAudio library not found"), "libportaudio2"),
        (FakePortAudio.PortAudioError("Error initializing PortAudio: Unanticipated host error"), "sound server"),
    ],
)
def test_an_import_that_fails_says_why(monkeypatch, error, words):
    class Failing:
        def find_spec(self, name, *_):
            if name == "sounddevice":
                raise error

    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    monkeypatch.setattr(sys, "meta_path", [Failing(), *sys.meta_path])
    with pytest.raises(DeviceError, match=words):
        live.checked_source(Authenticator().settings)
    batches = iter(live.unchecked_source(Authenticator().settings))
    wait_for(lambda: words in next(batches).fault)
    batches.close()
