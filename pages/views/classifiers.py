"""Identifiability: the Con and Add classifiers."""

from typing import Any

import pandas as pd
import streamlit as st

from heedful.core.figures import plots
from heedful.core.identifiability import experiment
from heedful.core.provenance import record, settings_of
from heedful.data.labelled import Labelled, columns_of, labelled_texts, read_results
from heedful.data.lookup import UnclearColumnError
from heedful.data.tables import TABLE_SUFFIXES
from heedful.pages.widgets import view
from heedful.pages.widgets.figure import show, table_downloads
from heedful.pages.widgets.text import heading, literal, note
from heedful.pages.widgets.uploads import Upload, uploader
from heedful.pages.widgets.working import remember

_DESIGNS = {"con": "Con: heads concatenated", "add": "Add: heads summed"}
_FIRST_ROWS = {"Automatic": None, "Column names": True, "Data": False}


def draw() -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        nullities = _with_titles(remember("nullity by length", None, experiment.nullity_curves))
        show(
            plots.curves(
                nullities, "tokens", "nullity", "variant", "Null space of the two designs", "Tokens", "Dimensions"
            ),
            "designs",
            "Attention is identifiable while the line is at zero: up to the value size, which Add makes as "
            "large as the embedding.",
        )
    with right:
        heading("Does accuracy suffer? Train both")
        results = _train_or_open()
    if results is not None:
        _draw_results(results)


def _with_titles(table: pd.DataFrame) -> pd.DataFrame:
    return record(table.assign(variant=table["variant"].map(_DESIGNS)), settings_of(table))


def _train_or_open() -> pd.DataFrame | None:
    suffixes = (".txt", ".label", *TABLE_SUFFIXES)
    train = uploader("Training file", "Training", suffixes, help="A table of labels and texts, or TREC's lines.")
    test = uploader("Test file (without one, a fifth of the training file is held out)", "Test", suffixes)
    choices = _choose_columns(train) if train else ()
    sizes = view.several("Key sizes", "key_sizes", [1, 2, 4, 8, 16, 32, 64, 128], [16]) or [16]
    if saved := uploader("Or open the CSV that `heedful identify` printed", "results", (".csv",)):
        return read_results(saved.file)
    if not train:
        return None
    try:
        training = _read("training texts", train, choices)
    except UnclearColumnError:
        st.info(f"Choose the columns of {literal(train.file.name)} that hold the labels and the text.")
        return None
    testing = _read("test texts", test, choices).table if test else None
    key = train.id, test and test.id, choices, *sizes
    return remember("experiment", key, lambda: experiment.identify(training.table, testing, sizes))


def _choose_columns(train: Upload) -> tuple[Any, ...]:
    """The text's column, the labels' column, and whether there is a header. Each choice goes with its file."""
    if not remember("has columns", train.id, lambda: columns_of(train.file)):
        return ()
    with st.container(horizontal=True):
        header = _FIRST_ROWS[st.selectbox("First row", list(_FIRST_ROWS), key=f"header-{train.id}")]
        columns = remember("label columns", (train.id, header), lambda: columns_of(train.file, header))
        text, label = (
            st.selectbox(name, columns, None, placeholder="Automatic", key=f"{name}-{train.id}-{header}")
            for name in ("Text column", "Label column")
        )
    return text, label, header


def _read(name: str, upload: Upload, choices: tuple[Any, ...]) -> Labelled:
    labelled = remember(name, (upload.id, choices), lambda: labelled_texts(upload.file, *choices))
    note(labelled.understood)
    return labelled


def _draw_results(results: pd.DataFrame) -> None:
    means = _with_titles(experiment.accuracy_by_key_size(results))
    means["key_size"] = means["key_size"].map("{:g}".format)  # evenly spaced, though each is twice the last
    chart = plots.curves(means, "key_size", "accuracy", "variant", "Test accuracy", "Key size", "Accuracy")
    chart.layout["yaxis"]["range"] = [0, 1.05]
    show(chart, "accuracy", "Bhardwaj et al. (2021) claim that neither the design nor the key size matters much.")
    st.dataframe(results, hide_index=True, placeholder="none exist", alt="Results of the experiment")
    note(
        "Rank and nullity are of the first head's T at the given length. alternatives_passing is the share of "
        "sampled alternatives that keys of this size could produce."
    )
    table_downloads(results, "con and add", "experiment")
