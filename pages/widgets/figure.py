"""A chart on the page, with its title, one sentence on how to read it, and its export menu."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from heedful.core.figures import export
from heedful.core.figures.chart import Chart
from heedful.core.tabular import to_text
from heedful.pages.widgets import component
from heedful.pages.widgets.text import heading, note

_SIZES = {"page": "Page, 7 in", "column": "Column, 3.3 in"}
_IMAGE_BUTTONS = '<button data-format="png">PNG</button> <button data-format="svg">SVG</button>'


def show(
    chart: Chart, key: str, caption: str, on_click: Callable[[list[Any]], None] | None = None, wide: bool = False
) -> None:
    """`on_click` gets the `customdata` of the clicked point. On a phone a `wide` chart scrolls in its frame."""
    with st.container(key=f"figure-{key}", gap=None):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            heading(chart.title)
            with st.container(width="content"):
                _export_menu(chart, key)
        # A new key after each click forgets the selection, so that the same point can be clicked again.
        name = f"plot-{key}-{st.session_state.get(f'clicks-{key}', 0)}"

        def clicked() -> None:
            st.session_state[f"clicks-{key}"] = st.session_state.get(f"clicks-{key}", 0) + 1
            for point in st.session_state[name]["selection"]["points"][:1]:
                data = point.get("customdata", [])
                if on_click and data:
                    on_click(list(data.values()) if isinstance(data, dict) else data)

        (st.container(key=f"wide-{key}") if wide else st).plotly_chart(
            chart.plotly(dark=st.context.theme.type == "dark"),
            key=name,
            theme=None,
            on_select=clicked if on_click else "ignore",
            selection_mode="points",
            config={"displayModeBar": False},
            alt=f"{chart.title}. {caption} Export gives the numbers as a table.",
        )
        note(caption)


def file_name(title: str) -> str:
    return "heedful-" + re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")[:60]


@st.fragment
def _export_menu(chart: Chart, key: str) -> None:
    menu = st.popover("Export", icon=":material/download:", type="tertiary", key=f"export-{key}", on_change="rerun")
    if not menu.open:
        return
    with menu.container(width=300):
        size = st.segmented_control(
            "Width", _SIZES, default="page", required=True, format_func=_SIZES.__getitem__, key=f"size-{key}"
        )
        headed = st.toggle("Print the title and settings", True, key=f"heading-{key}")
        data = {
            "figure": export.printable(chart, size, headed).to_json(),
            "name": file_name(chart.title),
            "scale": export.PNG_SCALE,
        }
        component.buttons("download", _IMAGE_BUTTONS, data, f"images-{key}")
        has_chrome = export.find_chrome() is not None
        for forms in (("pdf", "html"), ("csv", "json")):
            with st.container(horizontal=True):
                for form in forms:
                    content = partial(export.render, chart, form, size, headed)
                    _download(
                        form, content, chart.title, key, disabled=form == "pdf" and not has_chrome, width="stretch"
                    )
        if not has_chrome:
            st.caption("PDF needs Chrome or Chromium on the server. Ask for one to be installed, or print the SVG.")
        st.caption("CSV and JSON always record the model and settings.")


def table_downloads(
    table: pd.DataFrame | Callable[[], pd.DataFrame],
    title: str,
    key: str,
    forms: tuple[str, ...] = ("csv", "json"),
    label: str = "",
) -> None:
    """A function in place of the table is called only if someone downloads."""

    def content(form: str) -> str:
        return to_text(table if isinstance(table, pd.DataFrame) else table(), form)

    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        for form in forms:
            _download(form, partial(content, form), title, key, label, icon=":material/download:")


def _download(
    form: str, content: Callable[[], bytes | str], title: str, key: str, label: str = "", **more: Any
) -> None:
    st.download_button(
        label + form.upper(), content, f"{file_name(title)}.{form}", key=f"{form}-{key}", on_click="ignore", **more
    )
