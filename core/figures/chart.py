"""A figure together with its numbers and the settings that made them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from heedful.core.figures.export import printable, render
from heedful.core.figures.theme import template
from heedful.writing import write_whole


@dataclass(frozen=True)
class Chart:
    title: str
    table: pd.DataFrame  # its `attrs` are the settings
    traces: list[dict[str, Any]]
    layout: dict[str, Any]

    def __repr__(self) -> str:
        return f"<Chart {self.title!r}: show it, or use .save(path), .plotly() or .table>"

    def plotly(self, dark: bool = False) -> go.Figure:
        return go.Figure({"data": self.traces, "layout": self.layout | {"template": template(dark)}})

    def save(self, path: str | Path, size: str = "page", heading: bool = True) -> None:
        """As PNG, SVG, PDF, HTML, CSV or JSON, by the extension. `size` is `page` or `column`."""
        write_whole(Path(path), render(self, Path(path).suffix.lower().lstrip("."), size, heading))

    def _ipython_display_(self) -> None:
        printable(self).show()
