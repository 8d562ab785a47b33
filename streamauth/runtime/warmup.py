"""Compiles or loads every kernel before capture starts, so that no frame waits for Numba."""

from contextlib import closing

from streamauth.capture.recording import Recording
from streamauth.engine.engine import Engine
from streamauth.engine.gallery import Gallery
from streamauth.engine.policy import Policy
from streamauth.runtime.loop import run
from streamauth.simulation.script import clip_path


def warm_up(engine: Engine | None) -> None:
    """Run a second of a simulated clip through a twin of `engine`, which reaches the kernels of plugins too."""
    twin = Engine(engine.gallery, engine.policy) if engine else Engine(Gallery([], {}), Policy())
    with closing(run(Recording(clip_path("stranger")), twin)) as readings:
        for reading in readings:
            if reading.time_s > 1.2:
                return
