"""Runs a stream of events on its own thread, so that no verdict waits for a repaint."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass

from streamauth.errors import StreamAuthError
from streamauth.live.events import Event, Step

_MOST_WAITING_STEPS = 60


@dataclass(frozen=True)
class Ended:
    """The last thing that a worker says."""

    error: StreamAuthError | None


class Worker:
    def __init__(self, events: Generator[Event, None, None], notify: Callable[[], None]) -> None:
        """`notify` is called, on the worker's thread, when something has come to `take`."""
        self._events, self._notify = events, notify
        self._waiting: deque[Event | Ended] = deque()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="engine", daemon=True)
        self._thread.start()

    def _run(self) -> None:
        error = None
        try:
            with closing(self._events) as events:
                for event in events:
                    if self._stopping.is_set():
                        return
                    # Steps hold pictures, so a view that has stalled must not pile them up.
                    if not isinstance(event, Step) or len(self._waiting) < _MOST_WAITING_STEPS:
                        self._waiting.append(event)
                        self._notify()
        except StreamAuthError as known:
            error = known
        except Exception as unknown:
            logging.getLogger("streamauth").exception("The engine failed.")
            error = StreamAuthError(f"Unexpected failure: {unknown!r}.")
        self._waiting.append(Ended(error))
        self._notify()

    def take(self) -> list[Event | Ended]:
        return [self._waiting.popleft() for _ in range(len(self._waiting))]

    def stop(self) -> None:
        """Returns once the devices are released."""
        self._stopping.set()
        self._thread.join()
