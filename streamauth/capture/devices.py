"""What cameras and microphones share: finding the one that a setting names, and loading their library."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType

from streamauth.core.errors import DeviceError
from streamauth.core.names import canonical


@dataclass(frozen=True)
class Device:
    index: int
    name: str
    key: str
    """What to put in the settings. Unlike the index it stays the same between boots, and no other device has it."""
    aliases: tuple[str, ...] = ()
    """The keys that it would have among other devices, and so may have been saved under."""


def matching(kind: str, wanted: str | int, devices: Sequence[Device]) -> list[Device]:
    """By index, key, name or part of a name. There are several only if that is the name of each."""
    text = canonical(str(wanted))
    for spellings in (lambda d: (str(d.index), d.key), lambda d: (d.name,), lambda d: d.aliases):
        if matches := [device for device in devices if text in map(canonical, spellings(device))]:
            return matches
    matches = [d for d in devices if not text.isdigit() and text.casefold() in canonical(d.name).casefold()]
    if len({device.name for device in matches}) > 1:
        raise ambiguous(kind, text, matches)
    if not matches:
        found = f"Found: {', '.join(repr(device.name) for device in devices)}." if devices else "None was found."
        raise DeviceError(f"There is no {kind} {text!r}. {found}")
    return matches


def ambiguous(kind: str, wanted: str | int, matches: Sequence[Device]) -> DeviceError:
    return DeviceError(f"Several {kind}s match {wanted!r}. Choose one of {', '.join(repr(d.key) for d in matches)}.")


def cannot_start(error: Exception) -> DeviceError:
    return DeviceError(f"PortAudio cannot start: {error}. Is the sound server running?")


def portaudio() -> ModuleType:
    """The sounddevice module. Devices and streams are safe to use only within `microphones.using_portaudio`."""
    try:
        import sounddevice
    except OSError as error:
        raise DeviceError("PortAudio is missing. Install libportaudio2 (Debian, Ubuntu) or portaudio.") from error
    except Exception as error:  # Importing starts PortAudio. The class of its error is lost with the failed import.
        raise cannot_start(error) from error
    return sounddevice
