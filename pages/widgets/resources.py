"""The model and the corpus that this visitor has chosen."""

from typing import Any

import pandas as pd
import streamlit as st

from heedful.core.model.catalog import DEFAULT_MODEL, offered
from heedful.core.model.loading import is_loaded, load_model
from heedful.core.model.network import Model
from heedful.core.model.tokens import count_tokens
from heedful.data.corpus import Corpus
from heedful.data.sources import CORPUS_SUFFIXES
from heedful.data.upload import read_upload
from heedful.errors import InputError
from heedful.limits import MAX_TOKENS, MIN_TOKENS
from heedful.pages.widgets import startup, view
from heedful.pages.widgets.text import literal, note
from heedful.pages.widgets.uploads import Upload, uploader
from heedful.pages.widgets.working import remember


def model(label: str | None = None) -> Model:
    """Only ever one that the operator offers."""
    label = label or view.get("model", DEFAULT_MODEL)
    if is_loaded(offered()[label]):
        return load_model(offered()[label])
    with st.spinner(f"Loading {literal(label)}, after downloading it if this is its first use", show_time=True):
        return load_model(offered()[label])


def upload() -> Corpus | None:
    return st.session_state.get("own corpus")


def corpus() -> Corpus:
    return upload() or startup.library().corpus


def min_tokens() -> int:
    return view.integer("min_tokens", 1, MAX_TOKENS, MIN_TOKENS)


def utterances() -> pd.DataFrame:
    return corpus().utterances(min_tokens())


def utterances_key() -> tuple[str, int]:
    return corpus().fingerprint, min_tokens()


def require_utterances() -> pd.DataFrame:
    if utterances().empty:
        raise InputError(f"No utterance has {min_tokens()} tokens. Lower “Fewest tokens” in the corpus menu above.")
    return utterances()


def draw_choosers(tools: Any, notices: Any) -> None:
    with tools:
        view.choice("Model", "model", list(offered()), label_visibility="collapsed", width=150)
        menu = st.popover("Corpus", icon=":material/database:", key="corpus-menu")
    with menu:
        summary = st.container(width=360)
        view.number(
            "Fewest tokens",
            "min_tokens",
            1,
            MAX_TOKENS,
            MIN_TOKENS,
            help="The paper keeps utterances of more than five.",
        )
        sent = uploader("Use your own corpus", "corpus-file", CORPUS_SUFFIXES, help="Only you can see it.")
    with notices:
        own = _read(sent, menu) if sent else None
    if own is not upload():
        st.session_state["own corpus"] = own
        view.put(text=None, utterance=None, line=None)
    try:
        with summary:
            note(f"{corpus().name}: {len(utterances()):,} of {len(corpus().table):,} utterances are long enough.")
    except InputError as error:
        notices.error(literal(error))
    with notices:
        if startup.library().download and not upload():
            _download_progress()
        elif startup.library().problem and not upload():
            note(f"Showing the built-in sample of model-written lines. {startup.library().problem}")


def _read(sent: Upload, menu: Any) -> Corpus | None:
    chosen: dict[str, str] = st.session_state.setdefault("text columns", {})
    named = chosen.get(sent.id)
    read = remember("upload", (sent.id, named), lambda: read_upload(sent.file, count_tokens, named))
    if columns := read.columns:
        key = f"column-{sent.id}-{read.column}"
        (menu if read.corpus else st).selectbox(
            f"Which column of {literal(sent.file.name)} holds the text?",
            columns,
            columns.index(read.column) if read.column else None,
            key=key,
            on_change=lambda: chosen.update({sent.id: st.session_state[key]}),
        )
    if read.problem:
        st.error(literal(read.problem))
    return read.corpus


@st.fragment(run_every=1)
def _download_progress() -> None:
    if download := startup.library().download:
        st.progress(
            download.share, "Downloading Cornell. Meanwhile, this is the built-in sample of model-written lines."
        )
    else:
        st.rerun()
