"""Contrast experimental conditions word by word."""

from collections.abc import Sequence

import pandas as pd

from heedful.core.intervals import mean_with_interval
from heedful.core.provenance import record, settings_of
from heedful.core.reading.alignment import Alignment
from heedful.layout import Stimuli, joined, once_each

CROSSED = " × "
_WORDS_QUOTED = 60


def labels(stimuli: Stimuli, columns: Sequence[str]) -> pd.Series:
    """Each row's condition, such as `ambiguous × long`. Spaces around a cell do not make another."""
    first, *rest = (stimuli.words[name].astype(str).fillna("").str.strip().replace("", "(blank)") for name in columns)
    return first.str.cat(rest, sep=CROSSED) if rest else first


def contrast(stimuli: Stimuli, predictor: str, columns: Sequence[str], alignment: Alignment) -> pd.DataFrame:
    """The predictor's mean for each condition and step, with a 95% interval over texts. `columns` are crossed."""
    table = stimuli.words
    wording = once_each(table).groupby("text_id")["word"].agg("\n".join)  # copies of a text count once
    placed = table[["word_position"]].assign(
        condition=labels(stimuli, columns),
        step=alignment.steps,
        text=table["text_id"].map(pd.Series(pd.factorize(wording)[0], wording.index)),
        value=table[predictor],
    )
    placed = placed.drop_duplicates(["condition", "step", "text", "word_position"])
    by_text = placed.groupby(["step", "condition", "text"])["value"].mean().dropna()
    rows = [
        (condition, step, len(values), *mean_with_interval(values.to_numpy()))
        for (step, condition), values in by_text.groupby(["step", "condition"])
    ]
    settings = settings_of(table)
    settings["predictor"] = predictor
    settings["condition"] = CROSSED.join(stimuli.source_names.get(name, name) for name in columns)
    settings["aligned_on"] = alignment.anchor or "first word"
    if alignment.count_from is not None:
        settings["count_from"] = alignment.count_from
    if alignment.left_out:
        settings["texts_left_out"] = alignment.left_out
    return record(pd.DataFrame(rows, columns=["condition", "step", "texts", "mean", "low", "high"]), settings)


def examples(stimuli: Stimuli, columns: Sequence[str], alignment: Alignment) -> dict[str, str]:
    """The first text of each condition, with its critical word in brackets."""
    is_critical = alignment.steps.astype(object).eq(0) & (alignment.anchor is not None)
    quoted = {}
    for condition, text_id in stimuli.words["text_id"].groupby(labels(stimuli, columns)).first().items():
        words = stimuli.text(text_id)["word"].iloc[:_WORDS_QUOTED]
        quoted[condition] = joined(words.mask(is_critical[words.index], "[" + words + "]").tolist())
    return quoted
