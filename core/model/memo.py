"""A bounded cache that threads can share."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from cachetools import LRUCache, cached

Value = TypeVar("Value")


class Memo:
    """Keeps the most recently used values. Threads that want the same key share one computation."""

    def __init__(self, capacity: int, size: Callable[[Any], int] = lambda _: 1) -> None:
        # An oversized value still stays, alone.
        self._values: LRUCache = LRUCache(capacity, lambda value: min(size(value), capacity))
        remembering = cached(self._values, key=lambda key, _: key, condition=threading.Condition())
        self._get = remembering(lambda _, compute: compute())

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        return self._get(key, compute)

    def __contains__(self, key: Hashable) -> bool:
        return key in self._values
