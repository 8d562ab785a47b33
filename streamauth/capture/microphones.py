"""Lists the microphones, and restarts PortAudio to do so only while no thread is using it."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from streamauth.capture.devices import Device, ambiguous, cannot_start, matching, portaudio

_ALSA_ADDRESS = re.compile(r" \((?:plug)?hw:(\d+),(\d+)\)$")
_SOUND_CARDS = Path("/sys/class/sound")
_lock = threading.Lock()
_users: list[None] = []


@contextmanager
def using_portaudio(rescan: bool = False) -> Iterator[ModuleType]:
    """The sounddevice module. Indices and streams hold for as long as this context does.

    PortAudio reads its list of devices only as it starts, and stopping it frees that list and every stream. So
    `rescan` does nothing while another context is open.
    """
    with _lock:
        sounddevice = portaudio()
        try:
            if rescan and not _users and sounddevice._initialized:
                sounddevice._terminate()
            if not sounddevice._initialized:
                sounddevice._initialize()
        except sounddevice.PortAudioError as error:
            raise cannot_start(error) from error
        _users.append(None)
    try:
        yield sounddevice
    finally:
        _users.pop()


def _lasting_name(name: str) -> str:
    """Without ALSA's card number, which goes by the order in which the cards turned up."""
    return _ALSA_ADDRESS.sub(lambda found: f", device {found[2]}" if found[2] != "0" else "", name)


def _socket_of(name: str) -> str:
    """Where an ALSA card is plugged in, as in ``0000:00:14.0/2.1:1.0``. USB bus numbers change, and are left out."""
    found = _ALSA_ADDRESS.search(name)
    if not found or not (link := _SOUND_CARDS / f"card{found[1]}" / "device").exists():
        return ""
    parts = link.resolve().parts
    bus = next((n for n, part in enumerate(parts) if re.fullmatch(r"usb\d+", part)), None)
    return parts[-1] if bus is None else f"{parts[bus - 1]}/{parts[-1].partition('-')[2]}"


def microphones(rescan: bool = False) -> list[Device]:
    """Those of one name are told apart by their socket, or else by their host API and their order within it."""
    with using_portaudio(rescan) as sounddevice:
        inputs = [each for each in sounddevice.query_devices() if each["max_input_channels"] > 0]
        hosts = [host["name"] for host in sounddevice.query_hostapis()]
    names, seen, devices = Counter(_lasting_name(each["name"]) for each in inputs), Counter[str](), []
    for each in inputs:
        name = _lasting_name(each["name"])
        placed = f"{name} @ {_socket_of(each['name']) or hosts[each['hostapi']]}"
        seen[placed] += 1
        placed += f" #{seen[placed]}" * (seen[placed] > 1)
        devices.append(Device(each["index"], each["name"], placed if names[name] > 1 else name, (placed, name)))
    return devices


def chosen_microphone(wanted: str | int) -> Device:
    """A name that was copied with a card number goes on meaning that microphone, whatever its number now is."""
    with using_portaudio() as sounddevice:
        devices = microphones()
        if all(device.name != wanted for device in devices):
            wanted = _lasting_name(str(wanted))
        matches = matching("microphone", wanted, devices)
        # Windows lists each microphone once for each host API.
        hosts = [sounddevice.query_devices(device.index)["hostapi"] for device in matches]
    if hosts.count(hosts[0]) > 1:
        raise ambiguous("microphone", wanted, matches)
    return matches[0]
