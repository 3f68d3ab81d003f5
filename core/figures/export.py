"""A chart as a file, with its title and settings printed on it."""

import os
import shutil
import textwrap
import threading

import plotly.graph_objects as go

from heedful.core.figures.chart import Chart
from heedful.core.figures.theme import PRINT_FONT, escape
from heedful.core.tabular import describe, to_text
from heedful.errors import InputError

FORMATS = ("png", "svg", "pdf", "html", "csv", "json")
WIDTHS = {"page": 672, "column": 317}  # 7 and 3.3 inches, at CSS's 96 pixels to the inch
PNG_SCALE = 4  # 384 dots to the inch

_rendering = threading.Semaphore(2)  # each render starts a Chrome


def printable(chart: Chart, size: str = "page") -> go.Figure:
    """On white, at a fixed width, with room made for the heading."""
    if size not in WIDTHS:
        raise InputError(f"Unknown size {size!r}. Choose {' or '.join(WIDTHS)}.")
    width, font = WIDTHS[size], 12 if size == "page" else 10
    settings = {key: value[:8] if key == "revision" else value for key, value in chart.table.attrs.items()}
    title = textwrap.wrap(chart.title, int((width - 16) / (font + 2) / 0.56))
    record = textwrap.wrap(describe(settings), int((width - 16) / (font - 2) / 0.54))
    heading = round(18 + 1.3 * (font + 2) * len(title) + 1.35 * (font - 2) * len(record))
    figure = chart.plotly().update_xaxes(title_font_size=font).update_yaxes(title_font_size=font)
    if size == "column":
        for axis in (*figure.select_xaxes(), *figure.select_yaxes()):
            axis.tickfont.size = axis.tickfont.size and 0.7 * axis.tickfont.size
        figure.update_coloraxes(colorbar_title_font_size=font)
    body = figure.layout.height if size == "page" else max(0.8 * figure.layout.height, 220)
    return figure.update_layout(
        width=width,
        height=round(body + heading),
        font={"size": font, "family": PRINT_FONT},
        paper_bgcolor="white",
        margin_t=heading + (figure.layout.margin.t or 8),
        title={
            "text": "<br>".join(map(escape, title)),
            "subtitle": {"text": "<br>".join(map(escape, record)), "font": {"size": font - 2, "color": "#5b6472"}},
            "font": {"size": font + 2},
            "x": 8 / width,
            "y": 1 - (font + 8) / (body + heading),
            "yanchor": "bottom" if len(title) == 1 else "top",
        },
    )


def find_chrome() -> str | None:
    from choreographer.browsers import Chromium

    named = os.environ.get("BROWSER_PATH")
    return shutil.which(named) if named else Chromium.find_browser(skip_local=False)


def render(chart: Chart, form: str, size: str = "page") -> bytes:
    if form not in FORMATS:
        raise InputError(f"Cannot save a figure as {form!r}. End the file name in .{', .'.join(FORMATS)}.")
    if form in ("csv", "json"):
        return to_text(chart.table, form).encode()
    figure = printable(chart, size)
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
