"""Rankings: the highest and lowest words, and the utterances that hold one."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from heedful.core.figures import plots
from heedful.core.figures.chart import Chart
from heedful.core.intervals import FEWEST_UNITS
from heedful.core.scan.rankings import SCORE_NAMES, Rankings
from heedful.pages.widgets import controls, picker, scans, view
from heedful.pages.widgets.figure import show, table_downloads
from heedful.pages.widgets.text import note
from heedful.pages.widgets.utterances import listing

HOW_TO_READ = (
    f"Dots are means. Lines are 95% intervals, drawn where there are {FEWEST_UNITS} utterances or more. The z-score "
    "counts standard deviations from the mean KL at the same position."
)
_TOP, _LONGEST_NAME = 15, 20


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[:_LONGEST_NAME] + "…"


def counted_means(table: pd.DataFrame, column: str, title: str) -> Chart:
    labels = [f"{_shortened(name)} ({count:,})" for name, count in zip(table[column], table["count"], strict=True)]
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
        found = rankings.occurrences(word, by=by)
        count = f"The {len(found):,} in which it scores highest." if len(found) else "None has it."
        note(f"{count} An utterance's first word is never scored, except by an encoder.")
        table_downloads(lambda: rankings.words(min_count, by), "all words", "all-words", label="All words, ")
    if len(found):
        _list_utterances(rankings, found)


def _list_utterances(rankings: Rankings, found: pd.DataFrame) -> None:
    columns = {  # the scores come first, where a narrow screen shows them
        "adjusted": st.column_config.NumberColumn("KL z-score", format="%.2f", width=85),
        "raw": st.column_config.NumberColumn("Raw KL", format="%.3f", width=70),
        "text": st.column_config.TextColumn("Utterance", width=850),
    }
    listing(found, columns, "occurrences", explore=partial(_explore, rankings))
    texts = found["text"].str[:120].to_dict()  # the table's own buttons need a mouse
    if (row := st.selectbox("Open one in Explore", list(texts), None, texts.__getitem__, width=520)) is not None:
        _explore(rankings, found.loc[row])
    if scans.model_on_offer(rankings):
        note("Explore marks the word and shows its raw KL.")
    else:
        note(f"The model menu does not offer {rankings.manifest['model']}, so Explore will give other scores.")


def _explore(rankings: Rankings, row: pd.Series) -> None:
    """Under the scan's own settings, so that Explore shows the listed raw score."""
    values = picker.address(row["utterance_id"], row["text"])
    values |= {"unit": "word", "mark": row["word_position"], "bos": rankings.settings["bos"]}
    if model := scans.model_on_offer(rankings):
        values["model"] = model
    view.go("Explore", clean=True, **values)


def _choose_word(words: list[str], point: list[int]) -> None:
    view.put(word=words[int(point[0])])
