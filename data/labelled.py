"""Texts with class labels: a table, or TREC's `LABEL:fine text` lines."""

import re

import pandas as pd

from heedful.data.files import File
from heedful.data.lookup import UnclearColumnError, find_column, text_column
from heedful.data.sources import lines_of
from heedful.data.tables import TABLE_SUFFIXES, read_table
from heedful.errors import InputError

_TREC_LINE = re.compile(r"([^\s:]+):\S+\s+(.+)")


def read_labelled(file: File) -> pd.DataFrame:
    """`label` and `text`. Of TREC's two labels, the coarse one."""
    if file.suffix not in TABLE_SUFFIXES and (lines := lines_of(file.text())) and _TREC_LINE.fullmatch(lines[0]):
        matches = [_TREC_LINE.fullmatch(line) for line in lines]
        if None in matches:
            raise InputError(f"{file.name}: expected `LABEL:fine text` but found {lines[matches.index(None)][:60]!r}.")
        return pd.DataFrame([match.groups() for match in matches if match], columns=["label", "text"])
    table = read_table(file)
    label = find_column(table, ["label", "class", "category", "coarse_label", "target"])
    if label is None or table.shape[1] < 2:
        raise UnclearColumnError(f"{file.name} needs a column called label, and one of text.", table.columns)
    labelled = pd.DataFrame(
        {"label": table[label].str.strip(), "text": table[text_column(table.drop(columns=label))].str.strip()}
    )
    if (blank := (labelled == "").any(axis=1)).any():
        raise InputError(f"{file.name}: row {blank.argmax() + 1} below the header lacks its label or its text.")
    return labelled
