"""Speed, side by side with the peers in one run. The figures are in docs/speed.md.

    PYTHONPATH=tests python tests/measurements/speed.py SHARED TRIALS PEERS_PYTHON [PART...]

The parts are peers, kernel, sizes, commands, stores, faults, service, kiosk, login, hour, crowd and window. The default
is all but the last, which takes ten minutes. `kernel` needs scikit-learn.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
import timeit
from contextlib import closing, suppress
from dataclasses import replace
from itertools import product
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
from streamauth_assets.training.clips import Clip
from support import RATE, A, film, sound, write
from support.devices import FakeCamera, FakePortAudio, live_source

from streamauth import Authenticator, EnrolmentError, Login
from streamauth.benchmark.paced import run_paced
from streamauth.benchmark.site import BenchSite
from streamauth.benchmark.unpaced import cpu_cost
from streamauth.capture.played import Player
from streamauth.capture.recording import Recording, read_sound
from streamauth.capture.replay import Replay
from streamauth.core.cast import CAST, CAST_PHRASE, clip_path
from streamauth.core.clock import now_s
from streamauth.core.process import use_one_core
from streamauth.engine.loop import run
from streamauth.enrolment.recording import enroll
from streamauth.kiosk.round import Kiosk
from streamauth.loading.warmup import warm_up
from streamauth.scoring.discriminant import best_component
from streamauth.scoring.mixture import Mixture
from streamauth.service.protocol import ask
from streamauth.site.site import Site
from streamauth.store.people import read_enrolment, write_enrolment

SHARED, TRIALS, PEERS = map(Path, sys.argv[1:4])
PARTS = ("peers", "kernel", "sizes", "commands", "stores", "faults", "service", "kiosk", "login", "hour", "crowd")
RENDERED = [TRIALS / f"clips/{n:04}.mp4" for n in (3, 105, 207, 309, 411)]
TALKING = sorted((SHARED / "data/talking/s1").glob("b*.mp4"))[:5]


def show(part, **figures):
    print(part, json.dumps(figures, default=float), flush=True)


def output(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False).stdout


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() // 10**6


def peers(site):
    for label, clips in (("rendered", RENDERED), ("talking", TALKING)):
        show(f"peers, {label}", **json.loads(output(PEERS, SHARED / "tools/peers.py", "cost", *clips)))
        for models in ((), ("--models", SHARED / "models")):
            found = json.loads(output(sys.executable, "-m", "streamauth", "bench", "--json", *clips, *models))
            show(f"ours, {label}{', models' * bool(models)}", **found)


def kernel(site):
    from sklearn.mixture import GaussianMixture

    frames = np.random.default_rng(0).normal(size=(20_000, 23)).astype("f4")
    theirs = GaussianMixture(64, covariance_type="diag", init_params="k-means++", tol=1, random_state=0).fit(frames)
    table, none = Mixture(theirs.weights_, theirs.means_, theirs.covariances_).table[None], np.empty((0, 0, 0), "f4")
    for block, calls in ((frames[:10], 1000), (frames, 5)):
        jobs = (lambda x=block: theirs.score_samples(x), lambda x=block: best_component(x, table, none))
        slow, fast = (min(timeit.repeat(job, number=calls, repeat=5)) / calls * 1e6 for job in jobs)
        show("kernel", frames=len(block), sklearn_us=slow, ours_us=fast, ratio=slow / fast)


def enlarged(path, width, height, target, times=1):
    """The clip at another height, with its edges stretched out to the width, and so many times over."""
    side, recording = (width - height * 4 // 3) // 2, Recording(path)
    pictures = [picture.pixels for picture in recording.pictures()]

    def draw(time_s):
        pixels = cv2.resize(pictures[round(30 * time_s) % len(pictures)], (height * 4 // 3, height))
        return cv2.copyMakeBorder(pixels, 0, 0, side, side, cv2.BORDER_REPLICATE)

    speech = np.tile(np.resize(read_sound(path), len(pictures) * RATE // 30), times)
    return Recording(write(target, Clip(speech, draw, 30), video_options={"preset": "veryfast", "crf": "20"}))


def sizes(site):
    with tempfile.TemporaryDirectory() as folder:
        files = {
            height: [enlarged(path, width, height, Path(folder, f"{height}-{path.name}")) for path in RENDERED]
            for width, height in ((640, 480), (1280, 720), (1920, 1080))
        }
        rounds = [[1000 * np.divide(*cpu_cost(site, each)[:2]) for each in files.values()] for _ in range(5)]
    for height, cost in zip(files, np.median(rounds, 0), strict=True):
        show("sizes", height=height, cpu_ms_per_second=cost)


def crowd(site):
    """Everyone is scored in full. The real people's winners are compared with those of a gallery of only them."""
    rows = [line.split(",") for line in (TRIALS / "clean.csv").read_text().splitlines()[1:]]
    names = sorted({person for person, role, _ in rows if role == "enroll"})

    def winner(engine, path):
        list(run(Recording(path), engine))
        return engine.gallery.names[engine.totals()[0].argmax()]

    with tempfile.TemporaryDirectory() as folder:
        crowded = BenchSite(site, folder, 10_000)
        crowded.enrol_from([])
        for name in names:
            files = [TRIALS / file for person, role, file in rows if (person, role) == (name, "enroll")]
            with suppress(EnrolmentError):  # A few are taken for two people, and their probes are left out.
                enroll(crowded, name, files, twin=True)
        names = crowded.store.people.ids()
        probes = [TRIALS / file for person, role, file in rows if role == "probe" and person in names]
        warm_up(crowded.engine())
        cpu_s, media_s, _ = cpu_cost(crowded, [Recording(path) for path in RENDERED])
        same = sum(winner(crowded.engine(), p) == winner(Site.engine(crowded), p) for p in probes)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000
    show("crowd", cpu_ms_per_second=1000 * cpu_s / media_s, peak_mb=peak_mb, same_winner=same, probes=len(probes))


def seconds(job, repeat=3):
    return round(min(timeit.repeat(job, number=1, repeat=repeat)), 2)


def command_seconds(*arguments, typed="", repeat=3):
    command = [sys.executable, "-m", "streamauth", *map(str, arguments)]

    def job():
        done = subprocess.run(command, input=typed, capture_output=True, text=True, check=False)
        assert done.returncode in (0, 1), done.stderr

    return seconds(job, repeat)


def commands(site):
    visit, first, stranger = map(clip_path, ("visit", "a", "stranger"))
    with tempfile.TemporaryDirectory() as folder:
        large = enlarged(first, 1920, 1080, Path(folder, "large.mp4")).path
        long = enlarged(stranger, 640, 480, Path(folder, "long.mp4"), times=10).path
        for label, arguments in {
            "--help": ["--help"],
            "demo": ["demo", "--headless"],
            "verify --prompt": ["verify", A, clip_path("login"), "--prompt", CAST_PHRASE],
            f"identify {Recording(stranger).length_s:.0f} s": ["identify", stranger],
            "identify ten times that": ["identify", long],
            "enroll 21 s at 1920x1080": ["enroll", A, large, "--replace"],
            "enroll 210 s": ["enroll", A, *[first] * 10, "--replace"],
            "enroll 21 s": ["enroll", A, first, "--replace"],
        }.items():
            show("command", label=label, seconds=command_seconds(*arguments))
        calls = {
            "enroll 21 s": lambda: site.enroll(A, first, mode="replace"),
            "verify": lambda: site.verify(A, visit),
            "identify": lambda: site.identify(stranger),
            "identify ten times that": lambda: site.identify(long),
        }
        show("api", **{label: seconds(call) for label, call in calls.items()})


def stores(site):
    """Copies of one enrolment, in a store of their own."""
    with site.store.database.transaction() as transaction:
        enrolment = read_enrolment(transaction, A)
    for count in (10, 100, 1000):
        with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, STREAMAUTH_HOME=folder):
            with Authenticator().store.database.transaction(write=True) as transaction:
                for n in range(count):
                    write_enrolment(transaction, replace(enrolment, name=str(n)))
            visit, backup = clip_path("login"), Path(folder, "backup")
            jobs = [["list"], ["verify", 0, visit], ["identify", visit], ["remove", 1], ["audit"], ["export", backup]]
            jobs += [["import", backup, "--replace"], ["key", "rotate"]]
            show(
                "store", people=count, **{j[0]: command_seconds(*j, typed="a long passphrase", repeat=1) for j in jobs}
            )


def faults(site):
    """How long after a device fails the reason shows."""
    sys.modules["sounddevice"] = microphone = FakePortAudio(sound("visit"))
    for state in ("unplugged", "blocked", "frozen", "no microphone"):
        camera = FakeCamera(film("visit"))
        with closing(run(live_source(camera), site.engine(A))) as readings:
            next(reading for reading in readings if reading.accepted)
            camera.state, started = state, time.perf_counter()
            microphone.plugged = ["USB Microphone"] * (state != "no microphone")
            next(reading for reading in readings if reading.scene.fault)
            show("faults", state=state, seconds=time.perf_counter() - started)
            camera.state = "working"


def playing(site, name):
    return Login(site, lambda: CAST_PHRASE, lambda: Replay([Recording(clip_path(name))] * 5, 1))


def service(site):
    from streamauth.service.server import Service

    with tempfile.TemporaryDirectory() as folder, Service(playing(site, "login"), Path(folder, "socket")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        said, started = [], time.perf_counter()
        request = {"action": "login", "name": A}
        answer = ask(f"{folder}/socket", {os.geteuid()}, request, lambda _: said.append(time.perf_counter()), 30)
        show("service", first_reading_ms=1000 * (said[0] - started), accepted=answer["accepted"])
        server.shutdown()


def kiosk(site):
    for name in ("empty", "login"):
        batches = list(Replay([Recording(clip_path(name))] * (5 if name == "empty" else 1), 0))
        screens = Kiosk(Login(site, lambda: CAST_PHRASE, lambda b=batches: (x for x in b)), lambda _: None).screens()
        next(screens), next(screens)
        started = time.process_time()
        list(screens)
        show("kiosk", scene=name, cpu_ms_per_second=1000 * (time.process_time() - started) / batches[-1].now_s)


def login(site):
    """In real time: how late each frame's prompt is, in logins that succeed and in ones that listen to the end."""

    def lateness_ms(judged, name):
        player, found = Player([Recording(clip_path(name))]), []

        def note(prompt):
            if picture := prompt.scene.picture:
                found.append(1000 * (now_s() - player.due_s(player.source.origin_s + picture.time_s)))

        door = Login(judged, lambda: CAST_PHRASE, lambda: player.source)
        door.warm_up(A)
        door.look(A, note)
        judged.store.counters.unlock(A)
        return found

    for models, (name, count) in product(({}, {"models": SHARED / "models"}), (("login", 6), ("a", 3))):
        late_ms = np.concatenate([lateness_ms(Authenticator(**models), name) for _ in range(count)])
        figures = dict(zip(("p50", "p99", "worst"), np.percentile(late_ms, [50, 99, 100]), strict=True))
        show("login", models=bool(models), is_right=name == "login", frames=len(late_ms), **figures)


def hour(site):
    class Decoded(list):
        length_s = 3.0

        def __iter__(self):
            yield from super().__iter__()

    piece = Decoded(batch for batch in Recording(clip_path("a")) if batch.now_s < 3)
    mark_s, started = 600, time.process_time()
    for reading in run(Replay([piece] * 1201, 0), site.engine(endless=True)):
        if reading.time_s >= mark_s:
            show("hour", at_s=mark_s, cpu_ms_per_second=(time.process_time() - started) / 0.6, memory_mb=resident_mb())
            mark_s, started = mark_s + 600, time.process_time()


def window(site):
    player, memory_mb = Player([Recording(clip_path("a"))] * 30), []
    for minute in (1, 5, 9.5):
        threading.Timer(60 * minute, lambda: memory_mb.append(resident_mb())).start()
    timings = run_paced(site, player.source, 600)
    fifths = [
        np.percentile(part, [50, 99]).round(1).tolist()
        for part in np.array_split(timings.latencies_ms(player.due_s)[0], 5)
    ]
    show("window", latency_ms_by_fifth=fifths, memory_mb=memory_mb, drops=timings.overruns)


if __name__ == "__main__":
    use_one_core()
    with tempfile.TemporaryDirectory() as home:
        os.environ["STREAMAUTH_HOME"] = home
        cast = Authenticator()
        for person, clip in CAST.items():
            cast.enroll(person, clip_path(clip))
        warm_up(cast.engine())
        for part in sys.argv[4:] or PARTS:
            globals()[part](cast)
