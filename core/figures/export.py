"""A chart as a file, with its title and settings printed on it."""

import os
import shutil
import textwrap
import threading
from typing import Protocol

import pandas as pd
import plotly.graph_objects as go

from heedful.core.figures.theme import PRINT_FONT, escape
from heedful.core.provenance import printed_settings
from heedful.core.tabular import describe, to_text
from heedful.errors import InputError

FORMATS = ("png", "svg", "pdf", "html", "csv", "json")
WIDTHS = {"page": 672, "column": 317}  # 7 and 3.3 inches, at CSS's 96 pixels to the inch
PNG_SCALE = 4  # 384 dots to the inch

_rendering = threading.Semaphore(2)  # each render starts a Chrome


class Drawn(Protocol):
    """What is needed of a `Chart`."""

    @property
    def title(self) -> str: ...

    @property
    def table(self) -> pd.DataFrame: ...

    def plotly(self) -> go.Figure: ...


def printable(chart: Drawn, size: str = "page", heading: bool = True) -> go.Figure:
    """On white, at a fixed width. The heading is the title and the settings."""
    if size not in WIDTHS:
        raise InputError(f"Unknown size {size!r}. Choose {' or '.join(WIDTHS)}.")
    font = 12 if size == "page" else 10
    figure = chart.plotly().update_xaxes(title_font_size=font).update_yaxes(title_font_size=font)
    figure.update_layout(width=WIDTHS[size], font={"size": font, "family": PRINT_FONT}, paper_bgcolor="white")
    figure.update_traces(xgap=0, ygap=0, selector={"type": "heatmap"})  # with gaps, cells become a coarse bitmap
    if size == "column":
        _fit_a_column(figure)
    if ticks := figure.layout.xaxis.ticktext:  # Plotly skips none of these, so each must fit its place
        figure.layout.xaxis.tickfont.size = min((WIDTHS[size] - 30) / len(ticks), font)
    if heading:
        _add_heading(figure, chart)
    return figure


def _fit_a_column(figure: go.Figure) -> None:
    layout, longest = figure.layout, max(map(len, (figure.layout.yaxis.labelalias or {}).values()), default=4)
    figure.update_coloraxes(colorbar={"title_font_size": 9, "tickfont_size": 8})
    layout.height = max(round(0.8 * layout.height), 220)
    layout.yaxis.tickfont.size = 7.5 if longest > 14 or layout.yaxis.tickfont.size else 10
    if layout.xaxis.labelalias and layout.xaxis.dtick:  # every label is shown, so each must fit its place
        room = layout.width - 85 - 0.5 * longest * layout.yaxis.tickfont.size
        layout.xaxis.tickfont.size = min(max(0.95 * room / len(layout.xaxis.labelalias), 5), layout.yaxis.tickfont.size)


def _add_heading(figure: go.Figure, chart: Drawn) -> None:
    width, font = figure.layout.width, figure.layout.font.size
    settings = {
        key: str(value)[:8] if key.startswith("revision") else value
        for key, value in printed_settings(chart.table).items()
    }
    title = textwrap.wrap(chart.title, int((width - 16) / (font + 2) / 0.56))
    record = textwrap.wrap(describe(settings), int((width - 16) / (font - 2) / 0.54))
    room = round(18 + 1.3 * (font + 2) * len(title) + 1.35 * (font - 2) * len(record))
    figure.update_layout(
        height=figure.layout.height + room,
        margin_t=room + 8,
        title={
            "text": "<br>".join(map(escape, title)),
            "subtitle": {"text": "<br>".join(map(escape, record)), "font": {"size": font - 2, "color": "#5b6472"}},
            "font": {"size": font + 2},
            "x": 8 / width,
            "y": 1 - (font + 8) / (figure.layout.height + room),
            "yanchor": "bottom" if len(title) == 1 else "top",
        },
    )


def find_chrome() -> str | None:
    from choreographer.browsers import Chromium

    named = os.environ.get("BROWSER_PATH")
    return shutil.which(named) if named else Chromium.find_browser(skip_local=False)


def render(chart: Drawn, form: str, size: str = "page", heading: bool = True) -> bytes:
    if form not in FORMATS:
        raise InputError(f"Cannot save a figure as {form!r}. End the file name in .{', .'.join(FORMATS)}.")
    if form in ("csv", "json"):
        return to_text(chart.table, form).encode()
    figure = printable(chart, size, heading)
    if form == "html":
        return figure.to_html(include_plotlyjs=True, config={"displaylogo": False}).encode()
    if (chrome := find_chrome()) is None:
        raise InputError(
            f"Saving {form.upper()} here needs Chrome or Chromium. Install one, or set BROWSER_PATH; HTML "
            "needs neither."
        )
    import kaleido

    options = {"format": form, "scale": PNG_SCALE if form == "png" else 1}
    with _rendering:  # MathJax would be fetched from the network
        return kaleido.calc_fig_sync(figure, opts=options, kopts={"path": chrome, "mathjax": False})
