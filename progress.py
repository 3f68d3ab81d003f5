"""Progress of long work, reported to whichever front end listens on this thread.

A listener abandons the work by raising.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeVar

Item = TypeVar("Item")
Listener = Callable[[float, str], None]


@dataclass
class _Watch:
    listener: Listener
    loops: list[tuple[float, float, str]] = field(default_factory=list)  # done, step, label; outermost first


_watch: ContextVar[_Watch | None] = ContextVar("progress", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Call `listener(share done, label)` as work inside the block advances."""
    token = _watch.set(_Watch(listener))
    try:
        yield
    finally:
        _watch.reset(token)


def track(items: Sequence[Item], label: str, weights: Sequence[float] | None = None) -> Iterator[Item]:
    """Iterate and report. A loop inside another fills in its parent's current step."""
    watch = _watch.get()
    if watch is None:
        yield from items
        return
    weights = [1] * len(items) if weights is None else weights
    total, done, depth = sum(weights), 0.0, len(watch.loops)
    try:
        for item, weight in zip(items, weights, strict=True):
            watch.loops[depth:] = [(done / total, weight / total, label)]
            share = 0.0
            for before, step, _ in reversed(watch.loops):
                share = before + step * share
            watch.listener(share, watch.loops[0][2])
            yield item
            done += weight
    finally:
        del watch.loops[depth:]
