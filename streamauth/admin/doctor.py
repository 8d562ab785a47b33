"""Checks an installation and its devices, and says how to mend what is wrong."""

import math
import os
import stat
from collections import Counter
from collections.abc import Callable, Iterator
from importlib.metadata import distributions
from typing import Literal, NamedTuple

import numpy as np

from streamauth.capture.devices import portaudio
from streamauth.core.errors import DeviceError, SettingsError, StoreError, StreamAuthError
from streamauth.core.guidance import MODELS_ADVICE, say_phrase
from streamauth.engine.frontend import Frontend, Scene
from streamauth.engine.loop import Limits, Source, run
from streamauth.enrolment.erasure import has_voice
from streamauth.evaluation.strangers import can_cross_score, stricter_calibrations
from streamauth.liveness.delay import NEAR_S, Delay
from streamauth.liveness.lips import LEAST_AGREEMENT
from streamauth.liveness.signs import signs_of_life
from streamauth.liveness.utterance import Utterance
from streamauth.loading.catalog import check_reachable, chosen_policy
from streamauth.login.login import Login
from streamauth.site.delays import Delays
from streamauth.site.people import list_people
from streamauth.site.site import Site
from streamauth.store.rotation import is_rotating
from streamauth.streams.moment import Moment
from streamauth.ui.qt.display import check_display, has_display
from streamauth.vision.geometry import eye_distance_px

PHRASE = "five one four nine two seven"
_LISTEN_S = 9.0


class Finding(NamedTuple):
    topic: str
    state: Literal["ok", "problem", "skipped"]
    text: str


def _libraries(site: Site) -> str:
    builds = sorted({each.name for each in distributions() if each.name.startswith("opencv")})
    if builds != ["opencv-python-headless"]:
        raise DeviceError(f"OpenCV builds clash ({', '.join(builds)}). Keep only opencv-python-headless.")
    return str(portaudio().get_portaudio_version()[1]).split(",")[0]


def _window(site: Site) -> str:
    if not has_display():
        return "There is no display. All but the window and the kiosk work without one."
    check_display()
    return "Qt has what it needs."


def _models(site: Site) -> str:
    site.refresh()
    if mute := [stream.name for stream in site.pipeline.streams if stream.calibration is None]:
        raise SettingsError(f"{', '.join(mute)} has no say. Run 'streamauth calibrate MANIFEST'.")
    check_reachable(site.pipeline.streams, chosen_policy(site.settings), len(site.store.people.ids()))
    has_network = any(s.name in site.pipeline.models and s.modality == "face" for s in site.pipeline.streams)
    return (
        f"Streams: {', '.join(s.name for s in site.pipeline.streams)}. {'' if has_network else MODELS_ADVICE}".strip()
    )


def _calibration(site: Site) -> str:
    if not can_cross_score(site):
        return "It can be checked once two people are enrolled."
    if stricter := stricter_calibrations(site):
        excess = ", ".join(f"{stream.name} by {nats:.1f} nats" for stream, (_, nats) in stricter.items())
        raise SettingsError(f"The people here score too high against each other: {excess}. Run 'streamauth calibrate'.")
    return "The people here score no higher against each other than it allows."


def _store(site: Site) -> str:
    people, troubles = list_people(site), []
    Login(site).warm_up()  # This rebuilds what it can.
    records = site.store.people.records()
    for names, advice in (
        ([p.name for p in people if p.needs_enrolment], "These must enrol again, with --replace"),
        (
            [p.name for p in people if "templates" in (p.damaged or "") and not p.needs_enrolment],
            "The templates of these were damaged, and are now rebuilt. Check the disk",
        ),
        (
            [record.name for record in records if record.has_sample and not site.store.people.sample(record)],
            "The samples of these are damaged. Enrol them again with --replace, or import them",
        ),
        ([p.name for p in people if "PIN" in (p.damaged or "")], "Set the PIN and account of these again"),
    ):
        troubles += [f"{advice}: {', '.join(names)}."] * bool(names)
    if is_rotating(site.store.database):
        troubles.append("A rotation of the key is unfinished. If none is running, run 'streamauth key rotate'.")
    if troubles:
        raise StoreError(" ".join(troubles))
    return f"{len(people)} in {site.store.database.backend.name}."


def _retention(site: Site) -> str:
    if not site.store.database.exists():
        return "Nothing is stored yet."
    settings, records, troubles = site.settings, site.store.people.records(), []
    if not settings.match_voice and (count := sum(has_voice(site.templates, record) for record in records)):
        troubles.append(f"match_voice is off, but the voices of {count} are stored. Run 'streamauth erase voices'.")
    if not settings.keep_samples and (count := sum(record.has_sample for record in records)):
        troubles.append(f"keep_samples is off, but the samples of {count} are stored. Run 'streamauth erase samples'.")
    days, overdue = site.store.audit.retention()
    if (wanted := settings.audit_days or days) < days:
        troubles.append(f"The store keeps its log for {days} days. Run 'streamauth audit --keep-days {wanted}'.")
    if troubles:
        raise StoreError(" ".join(troubles))
    older = f" By this machine's date {overdue} entries are older: 'streamauth audit --prune' erases them."
    return f"The audit log is kept for {days} days.{older * bool(overdue)}"


def _permissions(site: Site) -> str:
    home = site.home
    for path in (home.key, home.database, home.settings, home.calibration, home.models, home.key.parent):
        forbidden = 0o077 if path in (home.key, home.database) else stat.S_IWOTH
        if os.name == "posix" and path.exists() and path.stat().st_mode & forbidden:
            raise StoreError(f"Other users can get at {path}. Run: chmod go-rwx on it.")
    folder = next(path for path in home.database.parents if path.exists())
    if site.settings.store is None and not os.access(folder, os.W_OK):
        raise StoreError(f"{folder} is not writable. Set STREAMAUTH_HOME to a folder of your own.")
    return "Only the owner can read the key and the store."


def _finding(topic: str, facts: str, *flaws: tuple[bool, str]) -> Finding:
    advice = next((advice for is_present, advice in flaws if is_present), "")
    return Finding(topic, "problem" if advice else "ok", f"{facts} {advice}".strip())


def _observe(site: Site, source: Source) -> Iterator[Finding]:
    utterance, limits = Utterance(), Limits(_LISTEN_S, fault_s=math.inf)
    seen = list(run(source, Frontend(np.inf, site.pipeline.detector), limits))
    for moment, scene in seen:
        utterance.add(moment, scene)
    times_s = [scene.time_s for _, scene in seen if scene.picture]
    rate_hz = (len(times_s) - 1) / max(times_s[-1] - times_s[0], 1e-3)
    slow = "That is too few for the lip check. More light, or another USB port, may help."
    yield _finding("camera", f"{rate_hz:.0f} frames a second.", (rate_hz < 9, slow))
    yield _light(seen)
    yield _levels([moment for moment, _ in seen])
    yield _offset(site, utterance)


def _light(seen: list[tuple[Moment, Scene]]) -> Finding:
    faces = [moment.face for moment, _ in seen if moment.face]
    if len(faces) < 10:
        trouble = Counter(scene.picture_trouble for _, scene in seen).most_common(1)[0][0]
        advice = "Face the camera in good light. If it is mounted sideways, set camera_rotation."
        return Finding("light", "problem", f"{trouble.value if trouble else ''} {advice}".strip())
    level, quality, size = np.median([(f.fit.brightness, f.quality, eye_distance_px(f.pose)) for f in faces], axis=0)
    return _finding(
        "light",
        f"The face is at {level / 255:.0%} brightness and {quality:.0%} quality.",
        (level < 55, "Put a lamp in front of the face, and none behind it."),
        (level > 235, "Dim the light or lower the camera's exposure."),
        (size < 25, "Sit closer."),
        (quality < 0.45, "Clean or focus the lens, and light the face evenly."),
    )


def _levels(moments: list[Moment]) -> Finding:
    sounds = [moment.sound for moment in moments if moment.sound]
    level_db, quality, samples = (
        np.concatenate([getattr(s, k) for s in sounds]) for k in ("level_db", "quality", "samples")
    )
    if (quality > 0).sum() < 40:
        advice = (
            "It is muted. Unmute it, or choose another." if level_db.max() < -75 else "Speak up, or raise its gain."
        )
        return Finding("levels", "problem", f"The microphone heard no speech. {advice}")
    loud_db, clipped = np.percentile(level_db[quality > 0], 90), np.abs(samples[quality > 0]).max(1) > 0.985
    return _finding(
        "levels",
        f"Speech reaches {loud_db:.0f} dB of full scale.",
        (clipped.mean() > 0.05, "It clips. Lower the microphone's gain."),
        (loud_db < -45, "Raise the microphone's gain, or come closer."),
        (np.percentile(quality[quality > 0], 75) < 0.55, "It is noisy. Move the microphone closer to the mouth."),
    )


def _offset(site: Site, utterance: Utterance) -> Finding:
    heard = utterance.heard(site.word_checker, PHRASE.split(), 0)
    signs = signs_of_life(utterance, heard.speech, Delay()) if heard else None
    if signs is None or signs.agreement < LEAST_AGREEMENT:
        return Finding("offset", "skipped", "It needs the phrase, said clearly while facing the camera.")
    best_s, expected_s = signs.delay_s + 0.0, Delays(site, of_devices=True).expected().seconds
    advice = f"The next enrolment or login learns that. Or set camera_delay_s = {best_s} in {site.home.settings}."
    facts = f"The picture lags the sound by {1000 * best_s:.0f} ms."
    return _finding("offset", facts, (abs(best_s - expected_s) > 2 * NEAR_S, advice))


def examine(site: Site, devices: Callable[[], Source], say: Callable[[str], None]) -> Iterator[Finding]:
    for check in (_libraries, _window, _models, _store, _calibration, _retention, _permissions):
        try:
            yield Finding(check.__name__[1:], "ok", check(site))
        except StreamAuthError as error:
            yield Finding(check.__name__[1:], "problem", str(error))
    try:
        source = devices()
        say(say_phrase(PHRASE))
        yield from _observe(site, source)
    except StreamAuthError as error:
        yield Finding("devices", "problem", f"{error} 'streamauth devices' lists what can be chosen.")
