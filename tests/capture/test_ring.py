"""The ring buffer."""

import threading

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from streamauth.capture.ring import Cursor, Ring


@given(st.integers(1, 9), st.lists(st.tuples(st.integers(0, 12), st.booleans())))
def test_a_ring_gives_the_newest_rows_in_order_and_counts_the_rest(capacity, steps):
    ring = Ring(capacity, int)
    cursor, unread, lost = Cursor(ring), [], 0
    for n, (count, is_read) in enumerate(steps):
        rows = np.arange(ring.written, ring.written + count)
        ring.write(rows, n)
        unread += [(row, n) for row in rows]
        if is_read:
            assert list(zip(*cursor.read(), strict=True)) == unread[-capacity:]
            lost, unread = lost + len(unread[:-capacity]), []
        assert cursor.overruns == lost


def test_a_reader_never_sees_a_half_written_block():
    ring = Ring(500_000, np.int32)
    writer = threading.Thread(target=lambda: [ring.write(np.full(200_000, n), n) for n in range(500)])
    cursor, seen = Cursor(ring), 0
    writer.start()
    while seen + cursor.overruns < 500 * 200_000:
        rows, stamps = cursor.read()
        assert (rows == stamps).all()
        seen += len(rows)
    writer.join()
