"""Settings for a program that owns its process. Those of a library user's process are left alone."""

import atexit
import gc
import os
import sys


def use_one_core() -> None:
    """The libraries would spread small jobs over many threads, which costs more CPU than it saves."""
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[name] = "1"
    if "numpy" in sys.modules:  # Too late for the variables.
        import cv2
        from threadpoolctl import threadpool_limits

        cv2.setNumThreads(1)
        threadpool_limits(1)


def collect_garbage_seldom() -> None:
    """Starting makes many objects and next to no garbage. Sweeping them then, and again at exit, is wasted time."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
