"""The figures of one analysis, shared by Explore, `heedful figure` and `Analysis.figure`."""

import inspect
import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from heedful.core.figures import maps, plots
from heedful.core.figures.arcs import arcs as draw_arcs
from heedful.core.figures.chart import Chart
from heedful.core.figures.theme import numbered
from heedful.core.scores import find_score
from heedful.core.scores.options import DIVERGENCES, Options
from heedful.errors import InputError
from heedful.progress import track

if TYPE_CHECKING:
    from heedful.core.analysis import Analysis

_GRID_CELLS = 160_000


def importance(
    analysis: "Analysis", method: str = "kl", unit: str = "token", ranked: bool = True, **options: Any
) -> Chart:
    table, name = analysis.scores(method, unit, **options), find_score(method).title
    if options.get("divergence", "kl") != "kl":
        name = name.replace("KL", DIVERGENCES[options["divergence"]])
    title = f"{unit.capitalize()}s by {name[0].lower() + name[1:] if name[1].islower() else name}"
    labels, name = numbered(table["token"].tolist()), find_score(method).with_unit(name)
    if ranked:
        return plots.ranked_bars(table, labels, "score", title, name)
    return plots.series(table, labels, {"score": name}, title, name, height=420)


def _where(table: pd.DataFrame) -> str:
    head = table.attrs["head"]
    return f"layer {table.attrs['layer']}, " + ("mean of heads" if head == "mean" else f"head {head}")


def attention(
    analysis: "Analysis",
    layer: int = -1,
    head: int | None = None,
    unit: str = "token",
    hide_first: bool = False,
    span: tuple[int, int] | None = None,
) -> Chart:
    table = analysis.attention(layer, head, unit)
    start, stop = span or (0, len(table))
    start = max(start, int(hide_first and stop > 1))
    table.attrs |= {"positions": f"{start}-{stop - 1}"} if stop - start < len(table) else {}
    return maps.attention_map(table, f"Attention in {_where(table)}", (start, stop))


def arcs(
    analysis: "Analysis", layer: int = -1, head: int | None = None, unit: str = "token", hide_first: bool = False
) -> Chart:
    table = analysis.attention(layer, head, unit)
    table.attrs |= {"hide_first": hide_first}
    return draw_arcs(table, f"Strongest links in {_where(table)}", hide_first)


def heads(analysis: "Analysis", hide_first: bool = False) -> Chart:
    trace, model = analysis.trace, analysis.model
    start = int(hide_first and len(trace.ids) > 1)
    step = math.ceil((len(trace.ids) - start) / math.isqrt(_GRID_CELLS // (model.n_layers * model.n_heads)))

    def tiles() -> np.ndarray:
        layers = track(range(model.n_layers), "Drawing every head")
        return np.array(
            [[trace.pooled_attention(layer, head, start, step) for head in range(model.n_heads)] for layer in layers]
        )

    found = trace.results.get(("tiles", start), tiles)
    return maps.head_grid(
        found, step, "Attention in every layer and head", analysis.settings | {"hide_first": hide_first}
    )


def why(analysis: "Analysis", position: int, **options: Any) -> tuple[Chart, Chart]:
    """For one token: the two distributions that KL compares, and its divergence layer by layer."""
    from heedful.core.scores.divergence import explain

    chosen, labels = Options(**options), analysis.labels()
    row = position + analysis.bos
    by_layer, distributions = explain(analysis.trace, row, chosen)
    settings = analysis.scores("kl", **options).attrs | {"token": labels[row], "position": position}
    names = {
        side: f"Layer {analysis.model.layer_index(layer)}"
        for side, layer in zip(("first", "last"), chosen.layers, strict=True)
    }
    seen = slice(row, None) if chosen.received else slice(row + 1)
    pair = pd.DataFrame(
        {"position": range(-analysis.bos, len(labels) - analysis.bos), "token": labels}
        | dict(zip(names, distributions.cpu().numpy(), strict=True))
    )[seen]
    layers = pd.DataFrame({"layer": range(len(by_layer)), "divergence": by_layer.tolist()})
    pair.attrs = layers.attrs = settings
    title = f"Who attends to “{labels[row]}”" if chosen.received else f"Where “{labels[row]}” attends"
    return (
        plots.series(pair, numbered(labels, -analysis.bos)[seen], names, title, "Weight"),
        plots.series(
            layers,
            [*map(str, layers["layer"])],
            {"divergence": "Divergence"},
            f"Divergence of “{labels[row]}” from {names['first'].lower()}",
            f"{DIVERGENCES[chosen.divergence]} (nats)",
            True,
            "Layer",
        ),
    )


KINDS: dict[str, Any] = {"importance": importance, "attention": attention, "heads": heads, "arcs": arcs}


def draw(analysis: "Analysis", kind: str, **options: Any) -> Chart:
    if kind not in KINDS:
        raise InputError(f"Unknown figure {kind!r}. Choose from {', '.join(KINDS)}.")
    allowed = {*inspect.signature(KINDS[kind]).parameters, *(vars(Options()) if kind == "importance" else ())}
    if unused := set(options) - allowed:
        raise InputError(f"The {kind} figure has no option {min(unused)}.")
    return KINDS[kind](analysis, **options)
