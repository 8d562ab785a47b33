"""Times a large site's chores: ``python tests/measurements/large_site.py backup|audit|kiosk [COUNT]``.

docs/fleets.md and docs/administration.md have the figures. The people and the entries are made up, in a temporary home.
"""

import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from itertools import repeat
from pathlib import Path

import numpy as np

from streamauth import Authenticator, Login
from streamauth.capture.recording import Recording
from streamauth.capture.replay import Replay
from streamauth.core.arrays import pack
from streamauth.core.cast import clip_path
from streamauth.core.process import use_one_core
from streamauth.kiosk.round import Kiosk
from streamauth.store.audit import Entry, stamp
from streamauth.store.credentials import Credential, write_credentials
from streamauth.store.people import Enrolment, write_enrolment
from streamauth.store.schema import audit as audit_table


def timed(home, *arguments, meanwhile=None):
    """`meanwhile` is called over and over while the command runs, and its slowest call is reported."""
    command, slowest_s = [sys.executable, "-m", "streamauth", *map(str, arguments)], 0.0
    peaks_kb = []
    environment = os.environ | {"STREAMAUTH_HOME": str(home)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=environment) as process:
        process.stdin.write(b"correct horse battery\n")
        process.stdin.close()
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            # Not from `wait4`, whose peak includes this process's own.
            peaks_kb += re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            started_s = time.monotonic()
            if meanwhile:
                meanwhile()
            slowest_s = max(slowest_s, time.monotonic() - started_s)
            time.sleep(0.3 if meanwhile else 0.02)
    usage, waited = ended[2], f", another's write took {slowest_s:.1f} s at most" * bool(meanwhile)
    print(f"{' '.join(command[3:])}: {usage.ru_utime + usage.ru_stime:.1f} CPU s, {int(peaks_kb[-1]) >> 10} MB{waited}")
    assert ended[1] == 0


def backup(folder, count=1000):
    store = Authenticator(folder / "a").store
    with store.database.transaction(write=True) as transaction:
        for n in range(count):
            made = {("face", "1"): os.urandom(20_000), ("voice", "1"): os.urandom(30_000)}
            write_enrolment(transaction, Enrolment(f"Person {n}", 18, 4.0, os.urandom(285_000), made))
        write_credentials(transaction, {f"Person {n}": Credential("x" * 97) for n in range(count)})
    timed(folder / "a", "export", folder / "export")
    timed(folder / "b", "import", folder / "export")
    timed(folder / "a", "key", "rotate")
    for arguments in (("import", folder / "export", "--replace"), ("key", "rotate")):
        timed(folder / "a", *arguments, meanwhile=lambda: store.audit.note("login"))


def audit(folder, count=1_000_000):
    """Over 80 days, of 1,000 people at 10 kiosks. One attempt in ten is refused."""
    chance, now = random.Random(0), time.time()
    endings = [("match", "")] * 27 + [("too_dark", "light"), ("other_face", "face"), ("wrong_words", "words")]
    with Authenticator(folder).store.database.transaction(write=True) as transaction:
        for start in range(0, count, 10_000):
            rows = []
            for at in (now - 80 * 86400 * (1 - n / count) for n in range(start, min(start + 10_000, count))):
                kiosk, person = f"kiosk {chance.randrange(10)}", f"Person {chance.randrange(1000)}"
                entry = Entry(stamp(at), kiosk, "kiosk", "login", person, *chance.choice(endings))
                rows.append({"at": at, "steady_s": 0, **entry.sealed(transaction)})
            transaction.insert(audit_table, rows)
    for options in (
        ("--person", "Person 7"),
        ("--since", "1d"),
        ("--kiosk", "kiosk 3", "--outcome", "light"),
        ("--summary",),
        ("--csv",),
    ):
        timed(folder, "audit", *options)


def kiosk(folder, count=10_000):
    """An idle kiosk, on a clip played in real time, while another program enrols one person and removes another."""
    site, office, rng = Authenticator(folder), Authenticator(folder), np.random.default_rng(0)
    site.enroll("Real", clip_path("a"))
    like, streams = site.templates.load(site.record("Real"))["Real"], site.pipeline.streams
    made = zip(*(stream.invent(like[stream.name], count, rng) for stream in streams), strict=True)
    people = (
        Enrolment(
            f"Person {n}", 18, 4.0, None, {(s.name, s.version): pack(t) for s, t in zip(streams, each, strict=True)}
        )
        for n, each in enumerate(made)
    )
    late = next(people)
    with site.store.database.transaction(write=True) as transaction:
        for person in people:
            write_enrolment(transaction, person)
    source, lags_s = Replay(repeat(Recording(clip_path("empty"))), 1), []
    updates_s, update = [], site.update_galleries

    def timed_update():
        started_s = time.thread_time()
        update()
        updates_s.append(time.thread_time() - started_s)

    def batches():
        for batch in source:
            lags_s.append(time.clock_gettime(time.CLOCK_BOOTTIME) - source.due_s)
            yield batch

    site.update_galleries = timed_update
    changes = [lambda: office.store.people.save(late, None), lambda: office.store.people.remove("Person 7")]
    for _ in Kiosk(Login(site, devices=batches), print).screens():
        if len(updates_s) == 4 - len(changes) and changes:
            threading.Thread(target=changes.pop(0)).start()
        if len(updates_s) == 5:
            break
    assert late.name in site.gallery().names and "Person 7" not in site.gallery().names
    print("CPU s for no change, an enrolment and a removal:", *(f"{each:.2f}" for each in updates_s[1:4]))
    print(f"The latest of {len(lags_s)} frames was taken {max(lags_s):.2f} s after it was due.")


if __name__ == "__main__":
    use_one_core()
    with tempfile.TemporaryDirectory() as temporary:
        {"backup": backup, "audit": audit, "kiosk": kiosk}[sys.argv[1]](Path(temporary), *map(int, sys.argv[2:]))
