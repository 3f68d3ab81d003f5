"""A visitor's uploaded files. Streamlit's own widget forgets a file on leaving its page, so they are kept here."""

from typing import Any, NamedTuple

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from heedful.data.files import File
from heedful.limits import MAX_UPLOAD_MB
from heedful.pages.widgets.text import literal


class Upload(NamedTuple):
    id: str  # changes when the file does
    file: File


def kept() -> dict[str, Upload]:
    return st.session_state.setdefault("uploads", {})


def uploader(label: str, key: str, suffixes: tuple[str, ...], **more: Any) -> Upload | None:
    if key in kept():
        name = literal(kept()[key].file.name[:50])
        st.button(f"Remove {name}", key=f"remove-{key}", icon=":material/close:", on_click=_forget, args=[key])
        return kept()[key]
    st.file_uploader(label, list(suffixes), key=key, max_upload_size=MAX_UPLOAD_MB, on_change=_keep, args=[key], **more)
    return None


def _forget(key: str) -> None:
    kept().pop(key, None)


def _keep(key: str) -> None:
    if sent := st.session_state[key]:
        kept()[key] = Upload(sent.file_id, File.uploaded(sent.name, sent.getvalue()))
        # Streamlit would hold its copy until the visitor leaves, since the widget that could delete it is gone.
        context: Any = get_script_run_ctx()
        context.uploaded_file_mgr.remove_file(context.session_id, sent.file_id)
