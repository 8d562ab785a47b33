"""Keeps the camera's delay in the store: one for each kiosk's camera and microphone, and one for recordings."""

import hashlib
import json
from contextlib import suppress

from streamauth.capture.cameras import candidates
from streamauth.capture.microphones import chosen_microphone, using_portaudio
from streamauth.core.errors import DeviceError, StoreError
from streamauth.core.settings import Settings
from streamauth.liveness.delay import Delay
from streamauth.site.site import Site
from streamauth.store.database import Transaction
from streamauth.store.facts import read_fact, write_fact
from streamauth.streams.sample import Sample


def _device_names(settings: Settings) -> list[object]:
    """Of those that the settings lead to now, since an index or a default can come to mean another."""
    names: list[object] = [settings.camera, settings.microphone]
    with suppress(DeviceError):
        names[0] = [camera.key for camera in candidates(settings.camera)]
    with suppress(DeviceError), using_portaudio() as sounddevice, suppress(sounddevice.PortAudioError):
        wanted = (
            sounddevice.query_devices(kind="input")["index"] if settings.microphone is None else settings.microphone
        )
        names[1] = chosen_microphone(wanted).key
    return names


class Delays:
    def __init__(self, site: Site, of_devices: bool) -> None:
        """A new value of the setting starts afresh, as new devices do."""
        self._database, self._first = site.store.database, Delay(site.settings.camera_delay_s if of_devices else 0)
        source = [site.store.audit.kiosk, *_device_names(site.settings), self._first.seconds] if of_devices else []
        self._fact = f"camera delay {hashlib.sha256(json.dumps(source).encode()).hexdigest()[:16]}"

    def _read(self, transaction: Transaction) -> Delay:
        seconds = read_fact(transaction, self._fact)
        return self._first if seconds is None else Delay(seconds, is_measured=True)

    def expected(self) -> Delay:
        with suppress(StoreError), self._database.transaction() as transaction:
            return self._read(transaction)
        return self._first

    def follow(self, transaction: Transaction, seen_s: float) -> None:
        """Only with what an enrolment or a successful login showed, or an impostor could steer it."""
        write_fact(transaction, self._fact, self._read(transaction).followed(seen_s).seconds)


def learn_delay(site: Site, sample: Sample, seen_s: float) -> None:
    """From an enrolment, which stands even if this cannot be saved."""
    delays = Delays(site, of_devices=not any(part.name for part in sample.parts))
    with suppress(StoreError), site.store.database.transaction(write=True) as transaction:
        delays.follow(transaction, seen_s)
