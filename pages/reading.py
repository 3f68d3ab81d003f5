"""Stimuli in, per-word predictors and their regression out."""

import pandas as pd
import streamlit as st

from heedful.core.analysis import analyze
from heedful.core.figures import maps, plots
from heedful.core.figures.theme import numbered
from heedful.core.reading import conditions, predictors
from heedful.data import stimuli as reader
from heedful.data.lookup import find_column
from heedful.pages.widgets import controls, resources, view
from heedful.pages.widgets.figure import show, table_downloads
from heedful.pages.widgets.stimuli import choose_stimuli
from heedful.pages.widgets.text import literal, note
from heedful.pages.widgets.working import remember

MOST_WORDS_MAPPED = 150
MEANINGS = {
    "surprisal": (
        "Surprisal is how unexpected the word is, in bits; “corrected” charges the following space to the word "
        "that it ends."
    ),
    "nae": "NAE is how evenly attention is spread over earlier tokens, summed over heads.",
    "dnae": "ΔNAE is the change in that spread from the token before, summed over heads.",
    "md": "MD is the Manhattan distance between consecutive tokens' attention, summed over heads.",
    "emd": "EMD is the earth mover's distance between consecutive tokens' attention, summed over heads.",
    "kl": "KL is the paper's importance score, in nats.",
    "n": "The number of the model's tokens in the word.",
}
FORMULATIONS = {
    "ATTN-W": "The attention weights themselves (_w).",
    "ATTN-N": "Scaled by the size of what each token passes on (_n).",
    "ATTNRL-N": "Also counting the residual connection and layer norm (_rln).",
}

model, top = resources.model(), controls.row()
with top:
    source, stimuli = choose_stimuli()
table = remember("predictors", (source, model.source), lambda: predictors.predictors(stimuli, model))
with top:
    table_downloads(table, "predictors", "predictors", ("tsv", "csv", "json"), "Words, ")
n_texts = table["text_id"].nunique()
note(f"{len(table):,} words in {n_texts:,} text{'s' * (n_texts > 1)}, one row a word. {predictors.missing_note(model)}")
measured, own = list(table.filter(predictors.COLUMNS)), [name for name in stimuli if name not in reader.ADDED_COLUMNS]
condition, bar = find_column(stimuli, reader.CONDITION_COLUMNS), controls.row()
views = {
    "conditions": "Conditions",
    "text": "Along a text",
    "maps": "Formulations",
    "correlations": "Correlations",
    "regression": "Regression",
}
with bar:
    tab = view.tabs(views, default="conditions" if condition else "text")


def choose_predictor() -> tuple[str, str]:
    with bar:
        name = view.choice("Predictor", "predictor", measured, "surprisal", width=190)
    return name, MEANINGS[name.split("_")[0]]


def choose_text() -> pd.DataFrame:
    with bar:
        last = int(table["text_id"].max())
        number = view.number("Text", "number", 0, last, 0, width=140) if last else 0
    return table[table["text_id"] == number].drop_duplicates("word_position").sort_values("word_position")


def draw_conditions() -> None:
    groupings = [name for name in own if 1 < stimuli[name].nunique() <= 12]
    if not groupings:
        st.info(
            "To contrast conditions, upload a table with a column of 2 to 12 conditions, and one that marks "
            "the critical word or region."
        )
        return
    predictor, meaning = choose_predictor()
    with bar:
        by = view.choice("Condition", "condition", groupings, condition if condition in groupings else None, width=160)
        guess = find_column(
            stimuli, ["critical_word", "critical", "disambPosition_0idx", "critical_position", "region"]
        )
        anchor = view.choice(
            "Align on", "align", {"": "The first word"} | {name: name for name in own}, guess, width=200
        )
        is_number = (
            bool(anchor)
            and stimuli[anchor].str.isdecimal().all()
            and stimuli[anchor].groupby(stimuli["text_id"]).nunique().max() == 1
        )
        count_from = view.segments("Words count from", "count_from", [0, 1]) if is_number else 0
    result = conditions.contrast(table, predictor, by, anchor or None, count_from)
    if left_out := result.attrs.get("texts_left_out"):
        rows = ", ".join(str(text + 1) for text in left_out[:10])
        st.warning(
            f"{literal(anchor)} points to no word in {len(left_out):,} of the texts, which are left out. "
            f"Counting from 1: {rows}."
        )
    axis = (
        "Word number"
        if not anchor
        else "Words from the critical word"
        if pd.api.types.is_numeric_dtype(result["step"])
        else anchor
    )
    band = " Bands are 95% intervals over texts." if result["low"].notna().any() else ""
    show(
        plots.curves(
            result,
            "step",
            "mean",
            "condition",
            f"{predictor} by {by}",
            axis,
            predictor + " (bits)" * ("surprisal" in predictor),
        ),
        "conditions",
        meaning + band,
    )
    for name, rows in table.groupby(by, sort=False):
        first = (
            rows[rows["text_id"] == rows["text_id"].iloc[0]]
            .drop_duplicates("word_position")
            .sort_values("word_position")
            .head(60)
        )
        marked = (conditions.steps(table, anchor or None, count_from)[first.index] == 0).fillna(False) & bool(anchor)
        note(f"{name}: " + " ".join(first["word"].mask(marked, "[" + first["word"] + "]")))


def draw_regression() -> None:
    from heedful.core.reading import regression

    with bar:
        column = view.choice(
            "Reading times", "rt", {"": "None"} | {name: name for name in own}, reader.time_column(stimuli), width=200
        )
        control = view.switch(
            "Control for tokens per word",
            "control",
            True,
            help="The predictors add up over a word's tokens, so they mostly count them.",
        )
    if not column:
        st.info(
            "Upload a table with a word a row, an item column and a column of reading times, then choose "
            "that column above."
        )
        return
    times = reader.reading_times(stimuli, column)
    if warning := regression.shift_warning(stimuli, times):
        st.warning(warning)
    result = remember(
        "regression",
        (source, model.source, column, control),
        lambda: regression.regress(table, times, reader.items(stimuli), control),
    )
    panels = {"gain": "Held-out gain in log-likelihood (nats)", "effect": "Effect (ms per standard deviation)"}
    chart = plots.intervals(result, result["predictor"].tolist(), panels, "Each predictor, added to the baseline")
    show(
        chart,
        "regression",
        "The baseline has length, frequency and surprisal of the word and the two before, and place in the "
        "sentence. Folds and 95% intervals go by item.",
    )


if tab == "conditions":
    draw_conditions()
elif tab == "text":
    (predictor, meaning), words = choose_predictor(), choose_text()
    family = [name for name in measured if name.split("_")[0] == predictor.split("_")[0]]
    start, last = view.span("Words shown", "span", 0, len(words) - 1) if len(words) > 40 else (0, len(words))
    words = words.iloc[start : last + 1][:5000]
    chart = plots.series(
        words,
        numbered(words["word"].tolist(), start),
        dict(zip(family, family, strict=True)),
        "Predictors along the text",
        predictor.split("_")[0],
        lines=True,
    )
    show(chart, "along", meaning)
elif tab == "maps":
    words = choose_text()["word"]
    charts = maps.attention_maps(
        predictors.formulation_maps(analyze(" ".join(words[:MOST_WORDS_MAPPED]), model, bos=True))
    )
    for column, chart in zip(st.columns(len(charts)), charts, strict=True):
        with column:
            show(chart, chart.title, FORMULATIONS[chart.title])
    note(
        "The mean of the last layer's heads."
        + f" These are the first {MOST_WORDS_MAPPED} words." * (len(words) > MOST_WORDS_MAPPED)
    )
elif tab == "correlations":
    correlations = table.drop_duplicates(["text_id", "word_position"])[measured].corr()
    correlations.attrs = table.attrs
    chart = maps.matrix(correlations, "Correlations between predictors", "Pearson correlation", signed=True)
    show(
        chart, "correlations", "Over all words. A predictor that follows n_tokens closely may only be counting tokens."
    )
else:
    draw_regression()
