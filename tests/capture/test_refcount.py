from support import python


def test_decoding_cannot_soon_bring_the_low_bits_of_nones_count_to_zero():
    """Either decoding does not lower the count, or a year's worth of lectures would not use it up."""
    code = """
import sys
from streamauth.capture.recording import Recording
from streamauth.core.cast import clip_path
counts = []
for _ in range(3):
    sum(1 for _ in Recording(clip_path("empty")))
    counts.append(sys.getrefcount(None))
print(counts[1] - counts[2], counts[2] % 2**32)
"""
    fall, room = map(int, python("-c", code).stdout.split())
    assert fall < 10 or room / fall > 1e6
