"""What surrounds every page. It paints before anything heavy is imported."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlencode

import streamlit as st

from heedful.errors import InputError
from heedful.pages.widgets import component, startup, view, working
from heedful.pages.widgets.text import literal


@contextmanager
def around(title: str, question: str) -> Iterator[None]:
    view.begin(title)
    header = st.container(horizontal=True, vertical_alignment="center")
    header.html(f'<div class="page-title"><h1>{title}</h1><span>{question}</span></div>')
    tools, notices = header.container(horizontal=True, width="content"), st.container()
    if not startup.is_ready():
        with notices, st.spinner("Loading GPT-2 and the corpus. The first start downloads 550 MB.", show_time=True):
            startup.library()
    from heedful.pages.widgets import resources

    resources.draw_choosers(tools, notices)
    link = tools.popover("Share", icon=":material/link:", key="share", on_change="rerun")
    with working.progress(title), st.container(key=f"page-{title}"):
        try:
            yield
        except InputError as error:
            st.error(literal(error))
    view.end()
    if view.rejected():
        names = literal(", ".join(view.rejected()))
        notices.warning(
            f"Part of the link does not fit this server, so the default is shown for: {names}. Set it on the page."
        )
    if link.open:
        with link.container(width=420):
            url = f"{st.context.url}?{urlencode(view.current())}".rstrip("?")
            component.buttons("link", '<input readonly aria-label="Link to this view"><button></button>', url, "link")
            st.caption("It holds this whole view, so whoever has it can read your text. Uploaded files are not in it.")
