"""What a prediction owes to each head."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from heedful.core.figures import maps
from heedful.core.figures.chart import Chart
from heedful.core.figures.theme import DIVERGING


def effects(table: pd.DataFrame, name: str, marked: Sequence[tuple[int, int]] = ()) -> Chart:
    """From `Prediction.effects`. A fall is blue, the colour of all that speaks for a prediction."""
    chart = maps.head_map(table, "log_prob_change", "Effect of ablating each head alone", name, marked, signed=True)
    return replace(chart, layout=chart.layout | {DIVERGING: chart.layout[DIVERGING] | {"reversescale": True}})
