"""Know a visitor's browser again after a reload, which loses everything else that the server holds of them."""

import secrets
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

_COOKIE, _LIFETIME = "heedful_browser", 7 * 24 * 3600  # seconds


def identity() -> str:
    """A random name. It is never in a link, so sharing one gives nobody else its rights."""
    return st.context.cookies.get(_COOKIE) or st.session_state.setdefault("browser", secrets.token_hex(16))


def keep_identity() -> None:
    """Only those who start something that outlasts a reload get the cookie."""
    if made := st.session_state.get("browser"):
        cookie = f"{_COOKIE}={made}; path=/; max-age={_LIFETIME}; samesite=strict"
        st.html(f"<script>document.cookie = '{cookie}'</script>", unsafe_allow_javascript=True)


def presence() -> Callable[[], bool]:
    """A function that any thread can ask whether this visitor's page is still open, and has not been reloaded."""
    context: Any = get_script_run_ctx()
    return partial(runtime.get_instance().is_active_session, context.session_id)
