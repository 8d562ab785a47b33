"""The real sounddevice, PortAudio, cv2.VideoCapture and X server, on virtual hardware that the tests start."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import wave
from contextlib import contextmanager
from ctypes.util import find_library
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest
from support import RATE, ROOT, A, film, python, require, sound, wait_for

# The command as users run it, except that the camera's index is swapped for the address of a paced stream.
WITH_CAMERA = """
import sys, cv2
real = cv2.VideoCapture
cv2.VideoCapture = lambda *_: real(sys.argv[1], cv2.CAP_FFMPEG)
from streamauth.cli import main
sys.exit(main(sys.argv[2:]))
"""


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture
def camera():
    """Motion JPEG on loopback, at 30 frames a second."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            started = time.monotonic()
            for n in range(30 * 90):
                time.sleep(max(started + n / 30 - time.monotonic(), 0))
                jpeg = cv2.imencode(".jpg", film("visit")(n / 30))[1].tobytes()
                try:
                    self.wfile.write(b"--frame\r\nContent-Type: image/jpeg\r\n\r\n" + jpeg + b"\r\n")
                except OSError:
                    return

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/camera"
        server.shutdown()


@pytest.fixture
def microphone(tmp_path, monkeypatch):
    """A private PulseAudio whose default source hears Simulated A."""
    needs = "needs pulseaudio, pulseaudio-utils, libasound2-plugins and libportaudio2"
    require(shutil.which("pulseaudio") and shutil.which("paplay") and find_library("portaudio"), needs)
    with wave.open(str(tmp_path / "speech.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((sound("visit", 90) * 32767).astype(np.int16).tobytes())
    (tmp_path / "alsa.conf").write_text("pcm.!default { type pulse }\nctl.!default { type pulse }\n")
    with tempfile.TemporaryDirectory() as runtime:  # A socket's path must be short.
        monkeypatch.setenv("PULSE_SERVER", f"unix:{runtime}/socket")
        monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "alsa.conf"))
        modules = (
            f"module-native-protocol-unix socket={runtime}/socket auth-anonymous=1",
            "module-null-sink sink_name=mic",
        )
        private = os.environ | {"HOME": runtime, "XDG_RUNTIME_DIR": runtime}
        server = ("pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={module}" for module in modules))
        with running(*server, env=private, stderr=subprocess.DEVNULL):
            wait_for(
                lambda: (
                    subprocess.run(["pactl", "set-default-source", "mic.monitor"], capture_output=True).returncode == 0
                )
            )
            with running("paplay", "--latency-msec=40", "-d", "mic", str(tmp_path / "speech.wav")):
                yield


def test_a_virtual_microphone_and_a_paced_camera_reach_an_accept(site, camera, microphone):
    site.home.settings.write_text("attempt_s = 40\n")
    done = python("-c", WITH_CAMERA, camera, "verify", A, "--json")
    assert (done.returncode, json.loads(done.stdout)["person"]) == (0, A), done.stderr


def test_enrolling_in_the_terminal_asks_first(camera, microphone, command):
    refused = python("-c", WITH_CAMERA, camera, "enroll", "Live", input="\n")
    assert (refused.returncode, command("list", "--json")[1]) == (2, "[]\n")
    assert "small sample" in refused.stderr
    done = python("-c", WITH_CAMERA, camera, "enroll", "Live", input="yes\nno\n")
    assert done.returncode == 0, done.stderr
    assert command("identify", ROOT / "assets/cast/a.mp4")[1].startswith("Accepted: Live")


def test_the_benchmark_on_live_devices(camera, microphone):
    brief = "from streamauth.benchmark import measure as m; m._LIVE_S = m._LIVE_KEPT_S = 3\n"
    brief += "m.start_seconds = m.enrolment_cost = m.TimedLogin.__init__ = m.TimedLogin.wait_ms = lambda *_, **__: None"
    done = python("-c", brief + WITH_CAMERA, camera, "bench", "--live", "--json", "--repeat=1", "--no-window")
    assert done.returncode == 0, done.stderr
    figures = json.loads(done.stdout)
    assert (figures["source"], figures["frames"] > 0, figures["latency_ms"]["p50"] > 0) == ("devices", True, True)
    assert (figures["screen_latency_ms"], figures["display"]) == (None, "none")
    assert "face tracking" in figures["stage_ms_per_second"]


@pytest.fixture
def display(monkeypatch):
    require(shutil.which("Xvfb") and shutil.which("xdotool"), "needs xvfb and xdotool")
    with running(
        "Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-noreset", "-nolisten", "tcp", stdout=subprocess.PIPE
    ) as x:
        monkeypatch.setenv("DISPLAY", f":{int(x.stdout.readline())}")
        yield


def xdotool(*arguments):
    return subprocess.run(["xdotool", *arguments], capture_output=True, text=True).stdout.split()


GREEN_PIXELS = """
import numpy as np
from PySide6.QtGui import QGuiApplication
application = QGuiApplication([])
image = application.primaryScreen().grabWindow(0).toImage()
pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)[500:, :500, :3]
print((pixels == (0x8E, 0xCF, 0x3E)).all(2).sum())
"""


def test_the_real_window_shows_a_match_and_closes_on_an_interrupt(site, camera, microphone, display):
    with running(sys.executable, "-c", WITH_CAMERA, camera, stderr=subprocess.PIPE) as window:
        wait_for(lambda: xdotool("search", "--onlyvisible", "--name", "^streamauth$"))
        wait_for(lambda: int(python("-c", GREEN_PIXELS).stdout) > 300)  # The verdict, under the preview.
        window.send_signal(signal.SIGINT)
        assert window.wait(20) == 130
        assert b"Traceback" not in window.stderr.read()


def test_the_launcher_opens_the_window(display):
    with running(sys.executable, str(ROOT / "run_live.py")):
        assert wait_for(lambda: xdotool("search", "--onlyvisible", "--name", "^streamauth$"))
