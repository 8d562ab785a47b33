"""Compiles or loads every kernel before capture starts, so that no frame waits for Numba."""

from streamauth.capture.recording import Recording
from streamauth.core.cast import clip_path
from streamauth.engine.decision import Policy
from streamauth.engine.engine import Engine
from streamauth.engine.gallery import Gallery
from streamauth.engine.loop import Limits, finish, run


def warm_up(engine: Engine | None) -> None:
    """Run a second of a simulated clip through a twin of `engine`, which reaches the kernels of plugins too."""
    twin = Engine(engine.gallery, engine.policy) if engine else Engine(Gallery([], {}), Policy())
    finish(run(Recording(clip_path("stranger")), twin, Limits(1.25)))
