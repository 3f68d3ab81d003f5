"""Navigation and page set-up."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st

from heedful.pages.widgets import deep_links, frame, startup

PAGES = {
    "Explore": "Which words of this utterance matter, and where does attention go?",
    "Explain": "Why this word, class or answer? Which words, layers and heads?",
    "Corpus": "Which utterance do I want?",
    "Rankings": "Which words matter across the corpus? Do the paper's claims hold?",
    "Methods": "Do the scores agree, and which can I trust?",
    "Compare": "What changes between two sentences, or two models?",
    "Heads": "What does this head do, and what breaks without it?",
    "Reading": "What are the predictors for my stimuli, and do they predict reading times?",
    "Identifiability": "Could different attention have given the same output?",
}
WIDGETS = Path(frame.__file__).parent
SCRIPTS = ("history.js", "theme.js", "focus.js", "conversation.js")


def main() -> None:
    st.set_page_config(page_icon=str(WIDGETS / "icon.svg"), layout="wide")
    st.logo(str(WIDGETS / "logo.svg"))
    st.html(WIDGETS / "style.css")
    with st.container(key="script"):
        scripts = "".join((WIDGETS / name).read_text() for name in SCRIPTS)
        st.html(f"<script>{scripts}</script>", unsafe_allow_javascript=True)
        st.button("Redraw", key="redraw")  # hidden, for theme.js
    pages = [st.Page(f"pages/{name.lower()}.py", title=name, default=name == "Explore") for name in PAGES]
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · Heedful")
    with frame.around(page.title, PAGES[page.title]):
        page.run()


@asynccontextmanager
async def _start_loading(_app: st.App) -> AsyncIterator[None]:
    startup.begin()
    yield


# Given a function, Streamlit ignores pages/, where a first deep link would otherwise bypass this file.
app = st.App(main, lifespan=_start_loading, routes=deep_links.routes(PAGES))

if __name__ == "__main__":  # under AppTest
    main()
