"""Rankings: the highest and lowest words, and the utterances that hold one."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from heedful.core.figures import plots
from heedful.core.figures.chart import Chart
from heedful.core.scan.rankings import SCORE_NAMES, Rankings
from heedful.pages.widgets import controls, picker, view
from heedful.pages.widgets.figure import show, table_downloads
from heedful.pages.widgets.text import note
from heedful.pages.widgets.utterances import listing

HOW_TO_READ = (
    "Dots are means and lines are 95% intervals over utterances. z counts standard deviations from the mean at the "
    "same position."
)
_TOP, _LONGEST_NAME = 15, 20


def counted_means(table: pd.DataFrame, column: str, title: str) -> Chart:
    labels = [
        f"{name[:_LONGEST_NAME]}{'…' * (len(name) > _LONGEST_NAME)} ({count:,})"
        for name, count in zip(table[column], table["count"], strict=True)
    ]
    return plots.intervals(table, labels, SCORE_NAMES, title)


def draw(rankings: Rankings, bar: Any) -> None:
    with bar:
        by = view.choice("Rank by", "by", SCORE_NAMES, width=230)
        min_count = view.number("Minimum count", "count", 1, 100_000, rankings.default_min_count, width=150)
    ends = {"Highest": rankings.words(min_count, by, _TOP), "Lowest": rankings.words(min_count, by, _TOP, lowest=True)}
    if ends["Highest"].empty:
        st.info(f"No word occurs {min_count:,} times. Lower the minimum count.")
        return
    captions = HOW_TO_READ, "Click a dot to list the utterances that hold its word."
    for column, (name, table), caption in zip(st.columns(2, gap="medium"), ends.items(), captions, strict=True):
        with column:
            chart = counted_means(table, "word", f"{name} words, with their counts")
            show(chart, name.lower(), caption, partial(_choose_word, table["word"].tolist()))
    with controls.row():
        word = view.text("Utterances that hold the word", "word", ends["Highest"]["word"].iloc[0], width=260)
        found = rankings.occurrences(word)
        note(f"The {len(found):,} in which it scores highest." if len(found) else "None has it after position 0.")
        table_downloads(lambda: rankings.words(min_count, by), "all words", "all-words", label="All words, ")
    scores = {
        name: st.column_config.NumberColumn(title, format="%.2f", width=170) for name, title in SCORE_NAMES.items()
    }
    listing(found, {"text": st.column_config.TextColumn("Utterance", width=850)} | scores, "occurrences")
    texts = found["text"].str[:120].to_dict()  # the table's own buttons need a mouse
    if (row := st.selectbox("Open one in Explore", list(texts), None, texts.__getitem__, width=520)) is not None:
        view.go("Explore", **picker.address(*found.loc[row, ["utterance_id", "text"]]))


def _choose_word(words: list[str], point: list[int]) -> None:
    view.put(word=words[int(point[0])])
