"""Texts with class labels: a table, or TREC's `LABEL:fine text` lines."""

import re

import pandas as pd

from heedful.data.files import File
from heedful.data.lookup import UnclearColumnError, find_column, named_column, text_column
from heedful.data.sources import lines_of
from heedful.data.tables import TABLE_SUFFIXES, read_table
from heedful.errors import InputError

_LABEL_COLUMNS = ("label", "class", "category", "coarse_label", "target")
_TREC_LINE = re.compile(r"([^\s:]+):\S+\s+(.+)")


def read_labelled(
    file: File, column: str | None = None, label: str | None = None, header: bool | None = None
) -> pd.DataFrame:
    """`label` and `text`, from the columns that `label` and `column` name. Of TREC's two labels, the coarse one."""
    if file.suffix not in TABLE_SUFFIXES and (lines := lines_of(file.text())) and _TREC_LINE.fullmatch(lines[0]):
        matches = [_TREC_LINE.fullmatch(line) for line in lines]
        if None in matches:
            raise InputError(f"{file.name}: expected `LABEL:fine text` but found {lines[matches.index(None)][:60]!r}.")
        return pd.DataFrame([match.groups() for match in matches if match], columns=["label", "text"])
    table = read_table(file, header)
    label = named_column(table, label) if label else find_column(table, _LABEL_COLUMNS)
    if label is None or table.shape[1] < 2:
        raise UnclearColumnError(
            f"It is unclear which column of {file.name} holds the labels: name it (--label-column).", table.columns
        )
    column = text_column(table.drop(columns=label), column)
    labelled = pd.DataFrame({"label": table[label].str.strip(), "text": table[column].str.strip()})
    if (blank := (labelled == "").any(axis=1)).any():
        raise InputError(f"{file.name}: row {blank.argmax() + 1} below the header lacks its label or its text.")
    return labelled
