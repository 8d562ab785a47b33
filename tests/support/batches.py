"""Cuts clips into batches, and readings into spans of time."""

from streamauth.core.chunks import Batch, Sound
from support import RATE


def in_blocks(made, block, gap=(1.0, 1.4)):
    """The same data in other portions, with a stretch that has no frames."""
    pictures = [p for batch in made for p in batch.pictures if not gap[0] < p.time_s < gap[1]]
    for start in range(0, len(made.sound), block):
        piece = Sound(start / RATE, made.sound[start : start + block])
        yield Batch(piece.end_s, [p for p in pictures if piece.start_s <= p.time_s < piece.end_s], [piece])


def between(seen, start_s, end_s):
    found = [reading for reading in seen if start_s <= reading.time_s < end_s]
    assert found
    return found
