"""The figures of one prediction, by the name of the `Prediction` method whose table each takes."""

from collections.abc import Callable

import pandas as pd

from heedful.core.figures import kinds
from heedful.core.figures.chart import Chart

KINDS: dict[str, Callable[[pd.DataFrame], Chart]] = {"scores": kinds.importance}
