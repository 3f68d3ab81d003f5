"""The few controls that must act in the visitor's browser."""

from pathlib import Path

import streamlit as st

_HERE = Path(__file__).parent


def buttons(script: str, html: str, data: object, key: str) -> None:
    """A row of controls, brought to life by `script`.js."""
    css, js = ((_HERE / name).read_text() for name in ("buttons.css", f"{script}.js"))
    st.components.v2.component(script, html=f'<div class="buttons">{html}</div>', css=css, js=js)(data=data, key=key)
