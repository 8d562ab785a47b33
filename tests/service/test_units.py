"""The systemd units, by systemd's own checker."""

import re
import shutil
import subprocess
import sys

import pytest
from support import require

from streamauth.core.assets import asset_path


@pytest.mark.parametrize("name", ["streamauth.service", "streamauth-kiosk.service"])
def test_systemd_finds_nothing_wrong(name, tmp_path):
    require(shutil.which("systemd-analyze"), "needs systemd")
    (unit := tmp_path / name).write_text(
        re.sub(r"ExecStart=\S+", f"ExecStart={sys.executable}", asset_path(name).read_text())
    )
    done = subprocess.run(["systemd-analyze", "verify", "--man=no", unit], capture_output=True, text=True)
    assert (done.returncode, name in done.stderr) == (0, False), done.stderr


def test_the_services_device_groups_exist_when_it_starts_and_root_s_home_can_be_read():
    lines = asset_path("streamauth.service").read_text().splitlines()
    for key in ("Wants", "After"):
        assert f"{key}=modprobe@videodev.service modprobe@snd.service" in lines
    assert "ProtectHome=read-only" in lines
