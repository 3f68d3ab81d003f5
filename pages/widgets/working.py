"""Long work: a progress bar, a way to stop, and results kept between runs."""

import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import streamlit as st

from heedful.pages.widgets import uploads, view
from heedful.pages.widgets.text import literal
from heedful.progress import listening

Value = TypeVar("Value")

_SHOW_AFTER, _REFRESH = 0.6, 0.25  # seconds


class _Stopped(Exception):
    pass


def _request(page: str) -> object:
    return page, view.current(), [upload.id for upload in uploads.kept().values()]


@contextmanager
def progress(page: str) -> Iterator[None]:
    """Drawing the bar is also where Streamlit abandons a run that its visitor has moved on from."""
    slot, bar, due = st.empty(), None, time.monotonic() + _SHOW_AFTER
    is_stopped = st.session_state.get("stopped") == _request(page)
    if not is_stopped:
        st.session_state.pop("stopped", None)

    def show(share: float, label: str) -> None:
        nonlocal bar, due
        if time.monotonic() < due:
            return
        if is_stopped:
            raise _Stopped
        if bar is None:
            box = slot.container(key="working", horizontal=True, vertical_alignment="center")
            bar = box.empty()
            box.button("Stop", key="stop", on_click=lambda: st.session_state.update(stopped=_request(page)))
        bar.progress(min(share, 1.0), f"{literal(label)}…")
        due = time.monotonic() + _REFRESH

    try:
        with listening(show):
            yield
    except _Stopped:
        st.info("Stopped before the end. Change a setting, or run it again.")
        st.button("Run again", on_click=lambda: st.session_state.pop("stopped"))
    finally:
        if bar is not None:
            slot.empty()


def remember(name: str, key: Hashable, compute: Callable[[], Value]) -> Value:
    """This visitor's latest result of a kind. It goes when they leave, and nobody else can reach it."""
    kept = st.session_state.setdefault("remembered", {})
    if name not in kept or kept[name][0] != key:
        kept[name] = key, compute()
    return kept[name][1]
