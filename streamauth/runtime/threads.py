"""Keeps the libraries from spreading small jobs over many threads, which costs more CPU than it saves."""

import os
import sys


def use_one_core() -> None:
    """For programs that own their process. A library user's threads are left alone."""
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[name] = "1"
    if "numpy" in sys.modules:  # Too late for the variables.
        import cv2
        from threadpoolctl import threadpool_limits

        cv2.setNumThreads(1)
        threadpool_limits(1)
