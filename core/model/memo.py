"""A bounded cache that threads can share."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from cachetools import LRUCache

from heedful.progress import also_listening, report

Value = TypeVar("Value")

_LOOK_EVERY = 0.1  # seconds


@dataclass
class _Job:
    """A value that one thread is computing, and how far it has got."""

    ended: threading.Event = field(default_factory=threading.Event)
    progress: tuple[float, str] = (0.0, "Working")

    def advance(self, share: float, label: str) -> None:
        self.progress = share, label


class Memo:
    """Keeps the most recently used values. Threads that want the same key share one computation.

    One that waits reports the computation's progress as its own, so it can be abandoned as any work can. If the
    thread that computes gives up, one of those waiting starts again.
    """

    def __init__(self, capacity: int, size: Callable[[Any], int] = lambda _: 1) -> None:
        # An oversized value still stays, alone.
        self._values: LRUCache = LRUCache(capacity, lambda value: min(size(value), capacity))
        self._jobs: dict[Hashable, _Job] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        while True:
            with self._lock:
                if key in self._values:
                    return self._values[key]
                if (job := self._jobs.get(key)) is None:
                    job = self._jobs[key] = _Job()
                    break
            while not job.ended.wait(_LOOK_EVERY):
                report(*job.progress)
        try:
            with also_listening(job.advance):
                value = compute()
            with self._lock:
                self._values[key] = value
            return value
        finally:
            with self._lock:
                del self._jobs[key]
            job.ended.set()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._values
