"""No frame waits for Numba."""

import os
import sys

from numba.core.dispatcher import Dispatcher
from support import ROOT, clip, python, readings
from support.batches import in_blocks

from streamauth.capture.recording import Recording
from streamauth.core.cast import clip_path


def test_warming_up_leaves_no_kernel_to_compile_during_capture(site):
    assert python(__file__, env=os.environ | {"PYTHONPATH": str(ROOT / "tests")}).stdout.strip() == "[]"


def compiled():
    modules = [module for name, module in sys.modules.items() if name.startswith("streamauth")]
    kernels = [value for module in modules for value in vars(module).values() if isinstance(value, Dispatcher)]
    return {f"{kernel.__name__}{signature}" for kernel in kernels for signature in kernel.signatures}


if __name__ == "__main__":
    from streamauth import Authenticator
    from streamauth.loading.warmup import warm_up

    warmed = Authenticator()
    warm_up(warmed.engine())
    before = compiled()
    readings(warmed, Recording(clip_path("visit")))
    for size in (37, 5000):
        readings(warmed, in_blocks(clip(), size))
    print(sorted(compiled() - before))
