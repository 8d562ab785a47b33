import json
import os
import re

import numpy as np
import pytest
from support import ROOT, A, clip, decide, python, readings

from streamauth import Authenticator
from streamauth.core.cast import clip_path


def test_the_mutual_streams_are_live_streams(site):
    mutual = Authenticator(streams=["mutual-face", "mutual-voice"])
    seen = readings(mutual, clip())
    assert not any(reading.weights[1].any() for reading in seen if reading.time_s < 1.2)  # Too little speech so far.
    assert seen[-1].evidence.argmax(1).tolist() == [0, 0]
    assert (np.max([reading.coverage for reading in seen], axis=0) > 0).all()
    assert len({reading.evidence[1, 0] for reading in seen}) > 3
    assert not decide(mutual, clip("stranger"))
    assert {name: shown.shape for name, shown in mutual.templates.portrayals(mutual.record(A)).items()} == {
        "mutual-face": (72, 60),
        "mutual-voice": (128,),
    }


def test_bundled_plugins_use_only_the_public_api():
    imports = re.findall(
        r"^\s*(?:from|import) (streamauth\b[\w.]*)", "\n".join(map(read, ROOT.glob("plugins/*.py"))), re.M
    )
    assert set(imports) == {"streamauth.plugin"}


def read(path):
    return path.read_text("utf-8")


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The package in docs/plugins.md, installed by pip into a folder of its own."""
    source, installed = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("installed")
    files = dict(re.findall(r"```\w+\n# (\S+\.(?:py|toml))\n(.*?)```", read(ROOT / "docs/plugins.md"), re.S))
    for name in ("pyproject.toml", "skin_tone.py"):
        (source / name).write_text(files[name], "utf-8")
    done = python(
        "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation", "--target", installed, source
    )
    assert done.returncode == 0, done.stderr
    return installed, files["settings.toml"]


def streamauth(*arguments, path=None, **options):
    return python("-m", "streamauth", *arguments, env=os.environ | {"PYTHONPATH": str(path or "")}, **options)


def test_the_documented_example_installs_and_runs(site, example):
    installed, settings = example
    site.home.settings.write_text(settings)
    listed = {p["name"]: p["chosen"] for p in json.loads(streamauth("plugins", "--json", path=installed).stdout)}
    assert (listed["skin-tone"], listed["squared"], listed["mutual-face"]) == (True, True, False)
    done = streamauth("verify", A, clip_path("visit"), path=installed)
    assert done.returncode == 0, done.stderr
    assert "skin-tone" in site.record(A).versions
    missing = streamauth("verify", A, clip_path("visit"))
    assert (missing.returncode, "There is no" in missing.stderr) == (2, True)


def test_a_plugin_is_loaded_only_when_named_and_never_from_the_working_directory(site, tmp_path):
    (tmp_path / "trap-1.dist-info").mkdir()
    (tmp_path / "trap-1.dist-info/METADATA").write_text("Name: trap\nVersion: 1\n")
    (tmp_path / "trap-1.dist-info/entry_points.txt").write_text("[streamauth.streams]\ntrap = trap:Trap\n")
    (tmp_path / "trap.py").write_text("raise RuntimeError('was loaded')")
    assert streamauth("identify", clip_path("visit"), path=tmp_path).returncode == 0
    assert "no stream named" in streamauth("identify", clip_path("visit"), "--streams", "trap", cwd=tmp_path).stderr
    named = streamauth("identify", clip_path("visit"), "--streams", "face,voice,trap", path=tmp_path)
    assert (named.returncode, "was loaded" in named.stderr) == (2, True)
