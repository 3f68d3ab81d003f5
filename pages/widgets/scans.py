"""The scan behind Rankings: the operator's, or one that the dashboard makes of the visitor's corpus."""

import hashlib
import shutil
import tempfile
import threading
from pathlib import Path

import streamlit as st

from heedful import settings
from heedful.core.model.memo import Memo
from heedful.core.scan.background import BackgroundScan
from heedful.core.scan.folder import ScanFolder
from heedful.core.scan.rankings import Rankings
from heedful.core.scan.run import scan
from heedful.errors import InputError
from heedful.pages.widgets import resources
from heedful.pages.widgets.text import literal, note
from heedful.pages.widgets.working import remember

_SAMPLE_SHARDS = 2  # 288 utterances
_SAMPLES_KEPT = 12
_locks, _opened, _background = Memo(64), Memo(2), BackgroundScan()


def _is_operators() -> bool:
    return bool(settings.scan_folder()) and not resources.upload()


def _folder() -> ScanFolder:
    if _is_operators():
        return ScanFolder(str(settings.scan_folder()))
    model, corpus, utterances = resources.model(), resources.corpus(), resources.require_utterances()
    name = hashlib.sha256(repr([corpus.fingerprint, model.settings, resources.min_tokens()]).encode()).hexdigest()[:16]
    home = settings.cache_folder() / "scans"
    if resources.upload():  # deleted when the visitor's state is
        home = Path(remember("private folder", corpus.fingerprint, tempfile.TemporaryDirectory).name)
    try:
        home.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        raise InputError(
            "Scans cannot be saved. Start the server with HEEDFUL_CACHE set to a writable folder."
        ) from error
    folder = ScanFolder(home / name)
    shards = _SAMPLE_SHARDS if utterances["n_tokens"].mean() < 30 else 1
    with _locks.get(folder.path, threading.Lock):  # visitors who arrive together share one run
        if not folder.exists or (len(folder.shards()) < shards and folder.pending()):
            _forget_old_samples(home)
            scan(utterances, folder.path, model, corpus=corpus.name, min_tokens=resources.min_tokens(), shards=shards)
    return folder


def _forget_old_samples(home: Path) -> None:
    """A sample takes seconds to make again. Anything longer is kept."""
    samples = [folder for folder in map(ScanFolder, home.iterdir()) if len(folder.shards()) <= _SAMPLE_SHARDS]
    for folder in sorted(samples, key=lambda folder: folder.path.stat().st_mtime)[:-_SAMPLES_KEPT]:
        if not _background.is_running(folder):
            shutil.rmtree(folder.path, ignore_errors=True)


def rankings() -> Rankings:
    folder = _folder()
    key = folder.path, len(folder.shards())
    if resources.upload():
        return remember("rankings", key, lambda: Rankings(folder.path))
    return _opened.get(key, lambda: Rankings(folder.path))


def status(shown: Rankings) -> None:
    """What has been scanned, and the way to scan the rest."""
    folder, manifest = _folder(), shown.manifest
    total, is_running = manifest["utterances"], _background.is_running(folder)
    part = f"All {total:,}" if shown.n_utterances == total else f"A random {shown.n_utterances:,} of {total:,}"
    skipped = f" {len(manifest['skipped']):,} more were too long for the model." if manifest["skipped"] else ""
    fixed = " The scan was named at start-up, so the menus above do not change it." if _is_operators() else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        note(
            f"{part} utterances of {manifest['corpus'] or 'the corpus'}, scored by {manifest['model']}.{skipped}{fixed}"
        )
        if (own := st.session_state.get("own scan")) and _background.is_running(own):
            st.button("Stop scanning", on_click=_background.stop, args=[own])
        elif (
            not is_running
            and folder.pending()
            and not _is_operators()
            and st.button("Scan the whole corpus", type="primary")
        ):
            try:
                _background.start(folder, resources.model().source)
                st.session_state["own scan"] = folder
                st.rerun()
            except InputError as error:
                st.warning(literal(error))
    if is_running:
        _follow(folder, shown.n_utterances)
    elif failure := _background.failure(folder):
        st.error(literal(failure))


@st.fragment(run_every=3)
def _follow(folder: ScanFolder, shown: int) -> None:
    done, total = folder.progress()
    if done != shown or not _background.is_running(folder):
        st.rerun()
    st.progress(
        done / total, "Scanning in the background, in ever larger steps. You can use the other pages meanwhile."
    )
