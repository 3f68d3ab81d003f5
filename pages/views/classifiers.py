"""Identifiability: the Con and Add classifiers."""

import pandas as pd
import streamlit as st

from heedful.core.figures import plots
from heedful.core.identifiability import experiment
from heedful.data.labelled import read_labelled
from heedful.data.lookup import named_column, numbers
from heedful.data.tables import TABLE_SUFFIXES, read_table
from heedful.pages.widgets import view
from heedful.pages.widgets.figure import show, table_downloads
from heedful.pages.widgets.text import heading, note
from heedful.pages.widgets.uploads import uploader
from heedful.pages.widgets.working import remember

_DESIGNS = {"con": "Con: heads concatenated", "add": "Add: heads summed"}


def draw() -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        table = remember("nullity by length", None, experiment.nullity_by_length)
        long = table.rename(columns=_DESIGNS).melt("tokens", var_name="variant", value_name="nullity")
        long.attrs = table.attrs
        show(
            plots.curves(long, "tokens", "nullity", "variant", "Null space of the two designs", "Tokens", "Dimensions"),
            "designs",
            "Attention is identifiable while the line is at zero: up to the value size, which Add makes as "
            "large as the embedding.",
        )
    with right:
        heading("Does accuracy suffer? Train both")
        results = _train_or_open()
    if results is not None:
        _draw_results(results)


def _train_or_open() -> pd.DataFrame | None:
    hint, suffixes = (
        "A table with label and text columns, or TREC's LABEL:fine lines.",
        (".txt", ".label", *TABLE_SUFFIXES),
    )
    train, test = (uploader(f"{name} file", name, suffixes, help=hint) for name in ("Training", "Test"))
    sizes = view.several("Key sizes", "key_sizes", [1, 2, 4, 8, 16, 32, 64, 128], [16]) or [16]
    if saved := uploader("Or open the CSV that `heedful identify` printed", "results", (".csv",)):
        table = read_table(saved.file)
        measured = {name: numbers(table[named_column(table, name)]) for name in ("key_size", "accuracy")}
        return table.assign(**measured, variant=table[named_column(table, "variant")])
    if not (train and test):
        return None
    key = train.id, test.id, *sizes
    return remember(
        "experiment", key, lambda: experiment.identify(read_labelled(train.file), read_labelled(test.file), sizes)
    )


def _draw_results(results: pd.DataFrame) -> None:
    means = results.groupby(["variant", "key_size"], as_index=False)["accuracy"].mean()
    means["key_size"], means.attrs = means["key_size"].map("{:g}".format), results.attrs
    chart = plots.curves(means, "key_size", "accuracy", "variant", "Test accuracy", "Key size", "Accuracy")
    show(chart, "accuracy", "The paper's claim is that neither the design nor the key size matters much.")
    st.dataframe(results, hide_index=True, placeholder="none exist", alt="Results of the experiment")
    note(
        "Rank and nullity are of the first head's T at the given length. alternatives_passing is the share of "
        "sampled alternatives that keys of this size could produce."
    )
    table_downloads(results, "con and add", "experiment")
