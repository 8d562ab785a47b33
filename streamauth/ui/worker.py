"""Runs a stream of events on its own thread, so that no verdict waits for a repaint."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from typing import Generic, TypeVar

from streamauth.core.errors import StreamAuthError

T = TypeVar("T")
_MOST_WAITING = 60


@dataclass(frozen=True)
class Ended:
    """The last thing that a worker says."""

    error: StreamAuthError | None


class Worker(Generic[T]):
    def __init__(self, events: Generator[T, None, None], notify: Callable[[], None], droppable: type) -> None:
        """`notify` is called, on the worker's thread, when something has come to `take`.

        Events of the `droppable` type hold pictures, so they do not pile up while a view has stalled.
        """
        self._events, self._notify, self._droppable = events, notify, droppable
        self._waiting: deque[T | Ended] = deque()
        self._stopping, self._going = threading.Event(), threading.Event()
        self._going.set()
        self._thread = threading.Thread(target=self._run, name="engine", daemon=True)
        self._thread.start()

    def _run(self) -> None:
        error = None
        try:
            with closing(self._events) as events:
                for event in events:
                    self._going.wait()
                    if self._stopping.is_set():
                        return
                    if not isinstance(event, self._droppable) or len(self._waiting) < _MOST_WAITING:
                        self._waiting.append(event)
                        self._notify()
        except StreamAuthError as known:
            error = known
        except Exception as unknown:
            logging.getLogger("streamauth").exception("The engine failed.")
            error = StreamAuthError(f"Unexpected failure: {unknown!r}.")
        self._waiting.append(Ended(error))
        self._notify()

    def take(self) -> list[T | Ended]:
        return [self._waiting.popleft() for _ in range(len(self._waiting))]

    def hold(self, is_held: bool) -> None:
        """Take no further events for now. That suits a recording, which waits, and not devices, which do not."""
        self._going.clear() if is_held else self._going.set()

    def stop(self) -> None:
        """Returns once the devices are released."""
        self._stopping.set()
        self._going.set()
        self._thread.join()
