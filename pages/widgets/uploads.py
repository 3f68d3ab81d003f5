"""A visitor's uploaded files. Streamlit's own widget forgets a file on leaving its page, so they are kept here."""

from typing import Any, NamedTuple

import streamlit as st

from heedful.data.files import File
from heedful.limits import MAX_UPLOAD_MB
from heedful.pages.widgets.text import literal


class Upload(NamedTuple):
    id: str  # changes when the file does
    file: File


def uploader(label: str, key: str, suffixes: tuple[str, ...], **more: Any) -> Upload | None:
    kept: dict[str, Upload] = st.session_state.setdefault("uploads", {})

    def forget() -> None:
        kept.pop(key, None)

    if key in kept:
        name = literal(kept[key].file.name[:50])
        st.button(f"Remove {name}", key=f"remove-{key}", icon=":material/close:", on_click=forget)
        return kept[key]

    def keep() -> None:
        if sent := st.session_state[key]:
            kept[key] = Upload(sent.file_id, File.uploaded(sent.name, sent.getvalue()))

    st.file_uploader(label, list(suffixes), key=key, max_upload_size=MAX_UPLOAD_MB, on_change=keep, **more)
    return None
