"""Put users' text on a page as text."""

import html
import re

import streamlit as st


def literal(text: object) -> str:
    """For the places that insist on Markdown. A word joiner keeps `:smile:` from becoming a picture."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", re.sub(r":(?=\S)", ":\u2060", str(text)))


def note(text: str) -> None:
    st.html(f'<p class="note">{html.escape(text)}</p>')


def heading(text: str) -> None:
    st.html(f'<h2 class="figure-title">{html.escape(text)}</h2>')
