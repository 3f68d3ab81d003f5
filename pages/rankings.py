"""Words and groups across the corpus, and the paper's claims."""

from functools import partial

import pandas as pd
import streamlit as st

from heedful.core.figures import plots
from heedful.core.scan.rankings import SCORE_NAMES, WORD_GROUPINGS
from heedful.core.scan.tags import ACCURACY
from heedful.pages.widgets import controls, scans, view
from heedful.pages.widgets.figure import show, table_downloads
from heedful.pages.widgets.text import heading, literal, note
from heedful.pages.widgets.utterances import listing

TOP, MOST_GROUPS = 15, 24
READING = (
    "Dots are means and lines are 95% intervals over utterances. z counts deviations from the mean at the same "
    "position."
)

rankings = scans.rankings()
scans.status(rankings)
bar = controls.row()
with bar:
    tab = view.tabs({"words": "Words", "groups": "Groups", "position": "Position", "claims": "The paper's claims"})


def choose_word(words: list[str], point: list[int]) -> None:
    view.put(word=words[int(point[0])])


def draw_words() -> None:
    with bar:
        by = view.choice("Rank by", "by", SCORE_NAMES, width=230)
        min_count = view.number("Minimum count", "count", 1, 100_000, rankings.default_min_count, width=150)
    ends = {"Highest": rankings.words(min_count, by, TOP), "Lowest": rankings.words(min_count, by, TOP, lowest=True)}
    if ends["Highest"].empty:
        st.info(f"No word occurs {min_count:,} times. Lower the minimum count.")
        return
    for column, (name, table) in zip(st.columns(2, gap="medium"), ends.items(), strict=True):
        words = table["word"].tolist()
        with column:
            chart = plots.intervals(table, counted(table, "word"), SCORE_NAMES, f"{name} words, with their counts")
            caption = READING if name == "Highest" else "Click a dot to list the utterances that hold its word."
            show(chart, name.lower(), caption, partial(choose_word, words))
    with controls.row():
        word = view.text("Utterances that hold the word", "word", ends["Highest"]["word"].iloc[0], width=260)
        found = rankings.occurrences(word)
        note(
            f"The {len(found):,} in which it scores highest."
            if len(found)
            else "No scanned utterance has it after position 0."
        )
        table_downloads(lambda: rankings.words(min_count, by), "all words", "all-words", label="All words, ")
    numbers = {name: st.column_config.NumberColumn(title, format="%.2f") for name, title in SCORE_NAMES.items()}
    listing(found, {"text": st.column_config.TextColumn("Utterance", width="large")} | numbers, "occurrences")


def counted(table: pd.DataFrame, column: str) -> list[str]:
    return [
        f"{name[:20]}{'…' * (len(name) > 20)} ({count:,})"
        for name, count in zip(table[column], table["count"], strict=True)
    ]


def tag_source() -> str:
    if "gold_tags" in rankings.utterances:
        return " Tags are the corpus's own."
    return f" Tags come from TextBlob's pattern tagger, which gets {ACCURACY:.0%} of web text right."


def draw_groups() -> None:
    with bar:
        column = view.choice("Group by", "group", [*WORD_GROUPINGS, *rankings.columns], width=200)
    names = rankings.group_names(column)
    if not names:
        st.info(f"The scanned utterances have no {literal(column)}.")
        return
    left, right = st.columns([3, 2], gap="medium")
    with left:
        table = rankings.groups(column, MOST_GROUPS)
        some = f" These are the {MOST_GROUPS} largest of {len(names):,}." if len(names) > MOST_GROUPS else ""
        tags = tag_source() if column in WORD_GROUPINGS else ""
        show(
            plots.intervals(table, counted(table, "group"), SCORE_NAMES, f"Scores by {column}, with word counts"),
            "groups",
            READING + some + tags,
        )
    if len(names) > 1:
        with right:
            heading("Contrast two groups")
            with controls.row():
                first, second = (
                    view.choice("First", "first", names[:3000]),
                    view.choice("Second", "second", names[:3000], names[1]),
                )
            draw_effects(rankings.contrast(column, first, second), f"{first} less {second}", "contrast")


def draw_effects(table: pd.DataFrame, title: str, key: str) -> None:
    for score, effect, low, high in table[["score", "effect", "low", "high"]].itertuples(index=False):
        reach = "too few utterances for an interval" if pd.isna(low) else f"95% interval {low:+.3f} to {high:+.3f}"
        st.markdown(
            f"{SCORE_NAMES[score]}: " + ("not in this scan" if pd.isna(effect) else f"**{effect:+.3f}**, {reach}")
        )
    note(f"The mean of {title}. An interval that holds zero leaves the direction open.")
    table_downloads(table, title, key)


def draw_claims() -> None:
    claims = rankings.claims()
    compared = [
        "punctuation less the higher of “is”/“was” and all other words",
        "“is” and “was” less all other words, punctuation aside",
    ]
    colours = {"supported": "blue", "contradicted": "orange", "undecided": "gray"}
    for index, (column, (claim, rows)) in enumerate(
        zip(st.columns(2, border=True), claims.groupby("claim", sort=False), strict=True)
    ):
        with column:
            heading(str(claim))
            verdicts = zip(rows["verdict"], ("with the position correction", "without it"), strict=True)
            st.markdown(
                " ".join(f":{colours[verdict]}-badge[**{verdict.capitalize()}** {when}]" for verdict, when in verdicts)
            )
            draw_effects(rows, compared[index], f"claim-{index}")
    note("Agarwal and Mahajan drew both claims from three utterances. The verdicts here are computed from this scan.")


if tab == "words":
    draw_words()
elif tab == "groups":
    draw_groups()
elif tab == "claims":
    draw_claims()
else:
    table = rankings.by_position()
    table = table.assign(low=table["raw"] - table["deviation"], high=table["raw"] + table["deviation"])
    chart = plots.curves(
        table, "position", "raw", None, "Raw KL against position", "Position in the utterance", SCORE_NAMES["raw"]
    )
    show(
        chart,
        "position",
        "The mean, with a band of one standard deviation; the last point pools all later positions. The "
        "correction removes this trend.",
    )
