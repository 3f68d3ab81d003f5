"""Corpus: the selected utterance among the lines around it."""

import html

import pandas as pd
import streamlit as st

from heedful.data.corpus import Corpus
from heedful.pages.widgets import picker, view
from heedful.pages.widgets.text import heading

_MOST_TURNS, _LONGEST_TURN = 100, 3000


def draw(corpus: Corpus, rows: pd.DataFrame, selected: int, table_key: str) -> None:
    chosen = rows.iloc[selected]
    heading("In its conversation" if chosen.get("conversation_id") else "In its context")
    with st.container(horizontal=True, gap="xsmall"):
        for label, icon, step in (("Up", "arrow_upward", -1), ("Down", "arrow_downward", 1)):
            selection = {table_key: {"selection": {"rows": [(selected + step) % len(rows)]}}}  # the table needs a mouse
            st.button(label, icon=f":material/{icon}:", on_click=st.session_state.update, args=[selection])
        if st.button("Open in Explore", type="primary", icon=":material/arrow_forward:"):
            view.go("Explore", **picker.address(chosen["utterance_id"], chosen["text"]))
    lines = corpus.conversation(chosen)
    first = max(int((lines["utterance_id"] == chosen["utterance_id"]).argmax()) - _MOST_TURNS // 2, 0)
    turns = [
        f'<p class="turn {"chosen" * (line["utterance_id"] == chosen["utterance_id"])}">'
        f"<small>{html.escape(line.get('character') or line['utterance_id'])}</small>"
        f"{html.escape(line['text'][:_LONGEST_TURN])}{'…' * (len(line['text']) > _LONGEST_TURN)}</p>"
        for _, line in lines.iloc[first : first + _MOST_TURNS].iterrows()
    ]
    st.container(height=500, border=False).html("".join(turns))
