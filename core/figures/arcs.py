"""Attention as arcs over the text."""

import math
from typing import Any

import numpy as np
import pandas as pd

from heedful.core.figures.chart import Chart
from heedful.core.figures.theme import ALL_LABELS_UP_TO, BLUE, GREY, numbered, position_ticks, short

_MOST_ARCS, _LEVELS = 150, 5
_DOTS = {"type": "scatter", "mode": "markers", "showlegend": False, "hoverinfo": "text"}


def arcs(attention: pd.DataFrame, title: str, hide_first: bool = False) -> Chart:
    """The strongest links from a token to an earlier one."""
    links, labels = _strongest(attention, hide_first), [short(label) for label in numbered(list(attention.index))]
    peak = links["weight"].max()
    traces = [
        _curves(alike, level, f"≤ {level / _LEVELS * peak:.2f}")
        for level, alike in links.groupby(np.ceil(_LEVELS * (links["weight"] / peak)))
    ]
    centre, radius = _geometry(links)
    tips = [f"{labels[link.query]} → {labels[link.key]}: {link.weight:.3f}" for link in links.itertuples()]
    marker = {"color": GREY, "size": 6 if len(labels) < 80 else 2}
    traces += [
        _DOTS | {"x": centre, "y": np.sqrt(radius), "text": tips, "marker": {"opacity": 0}},
        _DOTS | {"x": list(range(len(labels))), "y": [0] * len(labels), "text": labels, "marker": marker},
    ]
    ticks = list(range(0, len(labels), math.ceil(len(labels) / ALL_LABELS_UP_TO)))
    x_axis = {
        "tickvals": ticks,
        "ticktext": [labels[tick] for tick in ticks],
        "showgrid": False,
        "zeroline": False,
        "ticklabeloverflow": "allow",
        "range": [-0.5, len(labels) - 0.5],
        "autotickangles": [0, -45, -90] if len(ticks) <= 16 else [0, -90],
    }
    layout = {
        "xaxis": x_axis | position_ticks(labels),
        "yaxis": {"visible": False},
        "legend": {"title": {"text": "Weight", "side": "top"}},
        "height": 420,
    }
    return Chart(title, links, traces, layout)


def _strongest(attention: pd.DataFrame, hide_first: bool) -> pd.DataFrame:
    weights, names = np.tril(attention.to_numpy(), -1), attention.index.to_numpy()
    weights[:, : int(hide_first)] = 0
    query, key = np.nonzero(weights > 0.02 * weights.max())
    order = np.argsort(-weights[query, key], kind="stable")[:_MOST_ARCS]
    query, key = query[order], key[order]
    columns = {"query": query, "key": key, "query_token": names[query], "key_token": names[key]}
    links = pd.DataFrame(columns | {"weight": weights[query, key]})
    links.attrs = attention.attrs
    return links


def _geometry(links: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each arc's centre and half its width."""
    query, key = links["query"].to_numpy(), links["key"].to_numpy()
    return (query + key) / 2, (query - key) / 2


def _curves(links: pd.DataFrame, level: float, name: str) -> dict[str, Any]:
    """Arcs of one thickness as one line, with a gap after each."""
    angle = np.append(np.linspace(0, math.pi, 25), np.nan)
    centre, radius = (values[:, None] for values in _geometry(links))
    return {
        "type": "scatter",
        "mode": "lines",
        "x": (centre + radius * np.cos(angle)).ravel().astype(np.float32),
        "y": (np.sqrt(radius) * np.sin(angle)).ravel().astype(np.float32),
        "line": {"color": BLUE, "width": 0.8 * level},
        "opacity": 0.18 * level,
        "name": name,
        "hoverinfo": "skip",
    }
