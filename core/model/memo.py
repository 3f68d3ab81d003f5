"""A bounded cache that threads can share."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from cachetools import LRUCache

Value = TypeVar("Value")


class Memo:
    """Keeps the most recently used values. Work runs outside the lock, so a slow key holds up no other."""

    def __init__(self, capacity: int, size: Callable[[Any], int] = lambda _: 1) -> None:
        # An oversized value still stays, alone.
        self._values: LRUCache = LRUCache(capacity, lambda value: min(size(value), capacity))
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        with self._lock:
            if key in self._values:
                return self._values[key]
        value = compute()
        with self._lock:
            return self._values.setdefault(key, value)

    def __contains__(self, key: Hashable) -> bool:
        with self._lock:
            return key in self._values
