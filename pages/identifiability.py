"""Could other attention have given the same output?"""

import pandas as pd
import streamlit as st

from heedful.core.analysis import Analysis, analyze
from heedful.core.figures import maps, plots
from heedful.core.figures.theme import numbered
from heedful.core.identifiability import experiment
from heedful.core.identifiability.head import HeadIdentifiability, kl_under_alternative
from heedful.core.model.tokens import tokenize
from heedful.data.labelled import read_labelled
from heedful.data.lookup import named_column, numbers
from heedful.data.tables import TABLE_SUFFIXES, read_table
from heedful.pages.widgets import controls, picker, resources, view
from heedful.pages.widgets.figure import show, table_downloads
from heedful.pages.widgets.text import heading, note
from heedful.pages.widgets.uploads import uploader
from heedful.pages.widgets.working import remember

EXAMPLE = (
    "The ferry left the harbour an hour late, and by the time it reached open water the wind had turned. "
    "Most of the passengers went below, but one woman stayed at the rail with a parcel under her arm. "
    "She had carried it across three countries without opening it, because her brother had asked her not to, "
    "and because she was afraid that she already knew what it held. When the island came into view, grey and "
    "low in the rain, she untied the string. Inside she found a second parcel, a little smaller than the first, "
    "with her own name written on it."
)

model, above, bar = resources.model(), st.container(), controls.row()
with bar:
    tab = view.tabs({"head": "One head", "ranking": "The KL ranking", "classifiers": "Con and Add"})


def choose_analysis() -> Analysis:
    is_long = len(tokenize(model.tokenizer, picker.current_text()).ids) > 100
    with bar:
        source = view.segments(
            "Text",
            "source",
            {"example": "A model-written passage", "own": "The current text"},
            default="own" if is_long else "example",
        )
    with above:
        return analyze(picker.pick() if source == "own" else EXAMPLE, model, view.flag("bos"))


def explain_uniqueness(head: HeadIdentifiability) -> None:
    st.info(
        f"This text's attention is unique. A head's values have {head.value_size} dimensions, so while at most "
        f"{head.value_size + 1} tokens are in view, their weights can be worked out from the head's output. "
        "Try the passage, or a longer text."
    )


def draw_head(analysis: Analysis) -> None:
    with bar:
        layer, index = controls.layer(model), controls.head(model)
    head = remember(
        "head",
        (model.source, analysis.text, analysis.bos, layer, index),
        lambda: HeadIdentifiability(analysis, layer, index),
    )
    nullity = head.nullity()
    if not nullity["alternatives"].any():
        explain_uniqueness(head)
    else:
        st.success(
            f"The alternative moves the last token's attention by {head.last_row_move:.2f} (of at most 2, in "
            "L1 distance), "
            f"yet no element of the head's output changes by more than {head.output_difference:.0e}."
        )
    charts = maps.attention_maps({"Raw attention": head.raw(), "Alternative attention": head.alternative})
    charts += maps.attention_maps({"Effective attention": head.effective}, signed=True)
    captions = (
        "What the head computes.",
        "Other valid weights with the same output.",
        "The part of raw attention that reaches the output. It can be negative.",
    )
    for column, chart, caption in zip(st.columns(3), charts, captions, strict=True):
        with column:
            show(chart, chart.title.split()[0].lower(), caption)
    left, right = st.columns(2, gap="medium")
    with left:
        show(
            plots.curves(
                nullity, "tokens", "nullity", None, "Null space along the text", "Tokens in view", "Dimensions"
            ),
            "nullity",
            "The number of independent ways to change a row's weights without changing its output.",
        )
    with right:
        rows = pd.DataFrame({"raw": head.raw().iloc[-1], "alternative": head.alternative.iloc[-1]})
        rows.attrs = nullity.attrs
        chart = plots.series(
            rows,
            numbered(analysis.labels()),
            {"raw": "Raw", "alternative": "Alternative"},
            "The last token's attention",
            "Weight",
            height=380,
        )
        show(chart, "row", "Both distributions give this head the same output.")


def draw_ranking(analysis: Analysis) -> None:
    table = kl_under_alternative(analysis)
    if (table["score"] - table["alternative_score"]).abs().max() < 1e-4:
        explain_uniqueness(HeadIdentifiability(analysis))
    else:
        kept = ((table["rank"] <= 10) & (table["alternative_rank"] <= 10)).sum()
        agreement = table["score"].corr(table["alternative_score"], "spearman")
        st.success(
            f"The two rankings correlate {agreement:.2f} (Spearman) and share {kept} of their top 10 tokens. "
            "The model's output is the same under both."
        )
    chart = plots.series(
        table,
        numbered(table["token"].tolist()),
        {"score": "Raw", "alternative_score": "Alternative"},
        "KL importance with the last layer's attention replaced",
        "KL (nats)",
        lines=True,
        height=420,
    )
    show(
        chart,
        "ranking",
        "Every head of the last layer takes its alternative. Early tokens have none, so their scores cannot move.",
    )


def draw_classifiers() -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        table = remember("nullity by length", None, experiment.nullity_by_length)
        long = table.rename(columns={"con": "Con: heads concatenated", "add": "Add: heads summed"}).melt(
            "tokens", var_name="variant", value_name="nullity"
        )
        long.attrs = table.attrs
        show(
            plots.curves(long, "tokens", "nullity", "variant", "Null space of the two designs", "Tokens", "Dimensions"),
            "designs",
            "Attention is identifiable while the line is at zero: up to the value size, which Add makes as "
            "large as the embedding.",
        )
    with right:
        heading("Does accuracy suffer? Train both")
        hint = "A table with label and text columns, or TREC's LABEL:fine lines."
        sent = [
            uploader(f"{name} file", name, (".txt", ".label", *TABLE_SUFFIXES), help=hint)
            for name in ("Training", "Test")
        ]
        sizes = view.several("Key sizes", "key_sizes", [1, 2, 4, 8, 16, 32, 64, 128], [16]) or [16]
        saved = uploader("Or open the CSV that heedful identify printed", "results", (".csv",))
    if saved:
        results = read_table(saved[1])
        results = results.assign(
            **{name: numbers(results[named_column(results, name)]) for name in ("key_size", "accuracy")},
            variant=results[named_column(results, "variant")],
        )
    elif sent[0] and sent[1]:
        (train_id, train), (test_id, test) = sent[0], sent[1]
        results = remember(
            "experiment",
            (train_id, test_id, *sizes),
            lambda: experiment.identify(read_labelled(train), read_labelled(test), sizes),
        )
    else:
        return
    means = (
        results.groupby(["variant", "key_size"], as_index=False)["accuracy"]
        .mean()
        .assign(key_size=lambda rows: rows["key_size"].map("{:g}".format))
    )
    means.attrs = results.attrs
    show(
        plots.curves(means, "key_size", "accuracy", "variant", "Test accuracy", "Key size", "Accuracy"),
        "accuracy",
        "The paper's claim is that neither the design nor the key size matters much.",
    )
    st.dataframe(results, hide_index=True, placeholder="none exist", alt="Results of the experiment")
    note(
        "Rank and nullity are of the first head's T at the given length. The last column is the share of "
        "sampled alternatives that keys of this size could produce."
    )
    table_downloads(results, "con and add", "experiment")


if tab == "classifiers":
    draw_classifiers()
else:
    (draw_head if tab == "head" else draw_ranking)(choose_analysis())
