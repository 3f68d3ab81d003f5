"""Reading: the predictors along a text, the attention behind them, and their correlations."""

from typing import Any

import pandas as pd
import streamlit as st

from heedful.core.analysis import analyze
from heedful.core.figures import maps, plots
from heedful.core.figures.theme import numbered
from heedful.core.model.network import Model
from heedful.core.reading.predictors import COLUMNS, formulation_maps
from heedful.pages.widgets import view
from heedful.pages.widgets.figure import show
from heedful.pages.widgets.text import note

_MOST_WORDS_MAPPED, _MOST_WORDS_PLOTTED = 150, 5000
_FAMILIES = {  # axis, meaning
    "surprisal": (
        "Surprisal (bits)",
        "Surprisal is how unexpected the word is; “corrected” charges the following space to the word that it ends.",
    ),
    "nae": ("NAE", "NAE is how evenly attention is spread over earlier tokens, summed over heads."),
    "dnae": ("ΔNAE", "ΔNAE is the change in the evenness of attention from the token before, summed over heads."),
    "md": ("MD", "MD is the Manhattan distance between consecutive tokens' attention, summed over heads."),
    "emd": ("EMD", "EMD is the earth mover's distance between consecutive tokens' attention, summed over heads."),
    "kl": ("KL (nats)", "KL is the paper's importance score."),
    "n": ("Tokens", "The number of the model's tokens in the word."),
}
_FORMULATIONS = {
    "ATTN-W": "The attention weights themselves (_w).",
    "ATTN-N": "Scaled by the size of what each token passes on (_n).",
    "ATTNRL-N": "Also counting the residual connection and layer norm (_rln).",
}
SUFFIXES = "_w uses the weights as they are, and _n and _rln rescale them, as Formulations shows."


def choose(table: pd.DataFrame, bar: Any) -> tuple[str, str, str]:
    """A predictor's column, its axis title and its meaning."""
    with bar:
        name = view.choice("Predictor", "predictor", list(table.filter(COLUMNS)), "surprisal", width=190)
    axis, meaning = _FAMILIES[_family(name)]
    return name, axis, f"{meaning} {SUFFIXES}" if name.endswith(("_w", "_n", "_rln")) else meaning


def in_order(words: pd.DataFrame) -> pd.DataFrame:
    """One text's words, once each."""
    return words.drop_duplicates("word_position").sort_values("word_position")


def draw_along(table: pd.DataFrame, bar: Any) -> None:
    (predictor, axis, meaning), words = choose(table, bar), _choose_text(table, bar)
    family = {name: name for name in table.filter(COLUMNS) if _family(name) == _family(predictor)}
    start, last = view.span("Words shown", "span", 0, len(words) - 1) if len(words) > 40 else (0, len(words) - 1)
    meaning += f" These are the first {_MOST_WORDS_PLOTTED:,} words of the span." * (
        last - start >= _MOST_WORDS_PLOTTED
    )
    words = words.iloc[start : last + 1][:_MOST_WORDS_PLOTTED]
    labels = numbered(words["word"].tolist(), start)
    show(plots.series(words, labels, family, "Predictors along the text", axis, lines=True), "along", meaning)


def draw_formulations(table: pd.DataFrame, model: Model, bar: Any) -> None:
    words = _choose_text(table, bar)["word"]
    charts = maps.attention_maps(formulation_maps(analyze(" ".join(words[:_MOST_WORDS_MAPPED]), model, bos=True)))
    for column, chart in zip(st.columns(len(charts)), charts, strict=True):
        with column:
            show(chart, chart.title, _FORMULATIONS[chart.title])
    part = f" These are the first {_MOST_WORDS_MAPPED} words." * (len(words) > _MOST_WORDS_MAPPED)
    note(f"The mean of the last layer's heads.{part}")


def draw_correlations(table: pd.DataFrame) -> None:
    words = table.drop_duplicates(["text_id", "word_position"]).filter(COLUMNS)
    if len(words) < 3:
        st.info("Correlations need at least three words. Type a longer text, or upload stimuli.")
        return
    correlations = words.corr()
    correlations.attrs = table.attrs
    chart = maps.matrix(correlations, "Correlations between predictors", "Pearson correlation", signed=True)
    caption = "A predictor that follows n_tokens closely may only be counting tokens. One that never varies is blank."
    show(chart, "correlations", f"Over all {len(words):,} words. {caption}", wide=True)


def _family(column: str) -> str:
    return column.split("_")[0]


def _choose_text(table: pd.DataFrame, bar: Any) -> pd.DataFrame:
    with bar:
        last = int(table["text_id"].max())
        number = view.number("Text number", "number", 0, last, 0, width=140) if last else 0
    return in_order(table[table["text_id"] == number])
