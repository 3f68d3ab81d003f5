"""Load the libraries, the default model and the corpus once, in the background, as the server starts."""

import gc
import importlib
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import TYPE_CHECKING

from heedful.core.model.allocator import keep_freed_memory, share_one_heap
from heedful.errors import InputError
from heedful.progress import listening

if TYPE_CHECKING:
    from heedful.pages.widgets.library import Library

_library: "Future[Library]" = Future()
_once = threading.Lock()
_download: tuple[float, str] | None = None  # how far the default model's has got


def begin() -> None:
    if _once.acquire(blocking=False):
        # A pass waits for the interpreter after each of its hundreds of operations. At the usual 5 ms, one visitor's
        # busy Python makes another's pass take fifty times as long.
        sys.setswitchinterval(1e-4)
        share_one_heap()
        keep_freed_memory()
        threading.Thread(target=_load, daemon=True).start()


def is_ready() -> bool:
    return _library.done()


def download_progress() -> Iterator[tuple[float, str]]:
    """For as long as loading is under way. It gives nothing if the default model is there already."""
    while _once.locked() and not wait([_library], timeout=0.25).done:
        if _download:
            yield _download


def _note_progress(share: float, label: str) -> None:
    global _download
    if label.startswith("Downloading"):
        _download = share, label


def library() -> "Library":
    """Pages wait here before they import anything heavy: two threads importing torch at once can fail."""
    begin()
    return _library.result()


def _load() -> None:
    try:
        from heedful.core.model.loading import load_model
        from heedful.core.scan import store
        from heedful.pages.widgets.library import Library

        for name in ("heedful.core.analysis", "heedful.core.figures.kinds", "transformers.models.gpt2.modeling_gpt2"):
            importlib.import_module(name)
        gc.freeze()  # Streamlit collects garbage after every run, and would walk all of these libraries each time
        with suppress(InputError), listening(_note_progress):  # the page tries again, and shows the message
            load_model()
        store.delete_abandoned_uploads()
        _library.set_result(Library())
    except Exception as error:
        _library.set_exception(error)
