"""The files of `support.manifests`."""

import cv2
import pytest
from support import clip, frames, write


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("trials")
    for name in ("a", "b", "visit", "stranger"):
        write(made / f"{name}.mp4", clip(name))
    write(made / "mixed.mp4", clip("visit", "b"))
    cv2.imwrite(str(made / "photo.png"), frames("visit")[0])
    return made
