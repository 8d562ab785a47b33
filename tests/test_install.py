"""An installation as users make it, run where they may have to run it."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest
from support import ROOT, A, python, require

from streamauth.core.cast import clip_path


def without_root():
    """What to put before a command. Python may lie where others cannot look, so reading may stay allowed."""
    if os.geteuid():
        return []
    nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    for prefix in ([*nobody, "--inh-caps=-all,+dac_read_search", "--ambient-caps=+dac_read_search"], nobody):
        if not subprocess.run(["env", *prefix, sys.executable, "-c", "import numba"], capture_output=True).returncode:
            return prefix
    return require(False, "needs setpriv, and a Python that other users can run")


def test_from_a_git_url_read_only_with_no_home_portaudio_or_display():
    require(shutil.which("git") and os.name == "posix", "needs git and Unix permissions")
    prefix = without_root()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        litter = shutil.ignore_patterns(".*", "__pycache__", "build", "*.egg-info", "venv")
        source = shutil.copytree(ROOT, folder / "source", ignore=litter)
        for arguments in (["init"], ["add", "."], ["-c", "user.name=a", "-c", "user.email=a@b", "commit", "-m", "a"]):
            subprocess.run(["git", *arguments], cwd=source, check=True, capture_output=True)
        options = ("--no-deps", "--no-index", "--no-build-isolation", "--target", folder / "site")
        installed = python("-m", "pip", "install", *options, f"git+{source.as_uri()}")
        assert installed.returncode == 0, installed.stderr
        shutil.rmtree(source)
        (folder / "site/sounddevice.py").write_text("raise OSError('PortAudio library not found')")
        (folder / "empty").mkdir()
        subprocess.run(["chmod", "-R", "a+rX,a-w", folder], check=True)

        def run(*arguments):
            # Without the site module, an editable installation of the checkout is out of sight.
            paths = os.pathsep.join([str(folder / "site"), sysconfig.get_path("purelib")])
            command = [*prefix, sys.executable, "-S", "-m", "streamauth", *arguments]
            environment = {"HOME": str(folder / "empty"), "PYTHONPATH": paths, "PATH": os.defpath}
            return subprocess.run(command, cwd=folder / "empty", env=environment, capture_output=True, text=True)

        demo = run("demo", "--streams", "face,voice,mutual-face,mutual-voice")
        assert (demo.returncode, f"Accepted: {A}" in demo.stdout) == (0, True), demo.stderr
        assert "Compiling the kernels" in demo.stderr
        assert run("list", "--json").stdout == "[]\n"
        assert "libportaudio2" in (listed := run("devices")).stdout + listed.stderr
        assert not any((folder / "empty").iterdir())


WITHOUT_LINUX = """
import os, socket, sys, time
import av, cv2, cv2_enumerate_cameras, numba, platformdirs, sqlalchemy
for module, names in ((os, "geteuid getuid fork"), (socket, "AF_UNIX SO_PEERCRED"), (time, "CLOCK_BOOTTIME")):
    for name in names.split():
        delattr(module, name)
sys.modules.update(dict.fromkeys(["pwd", "grp", "fcntl", "resource"]))
from streamauth.cli import main
sys.exit(main(sys.argv[1:]))
"""


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (("enroll", "New", clip_path("stranger")), 0),
        (("verify", A, clip_path("visit")), 0),
        (("unlock", A), 0),
        (("serve",), 2),
        (("bind", A, "root"), 2),
        (("login", "--service"), 2),
    ],
)
def test_only_the_service_needs_linux(site, arguments, status):
    done = python("-c", WITHOUT_LINUX, *arguments)
    assert (done.returncode, "Linux" in done.stderr) == (status, bool(status)), done.stderr
