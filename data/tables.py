"""Any table file as a DataFrame of text cells, so that `NA` and `007` stay what they are."""

import pandas as pd

from heedful.data.delimited import split_rows
from heedful.data.files import File
from heedful.data.header import Rows, header_index, is_header, is_named
from heedful.data.records import read_json_lines, read_parquet
from heedful.errors import InputError

TABLE_SUFFIXES = (".csv", ".tsv", ".tok", ".xlsx", ".jsonl", ".parquet")


def read_table(file: File) -> pd.DataFrame:
    if file.suffix == ".parquet":
        table = read_parquet(file)
    elif file.suffix == ".jsonl":
        table = read_json_lines(file)
    elif file.suffix == ".xlsx":
        from heedful.data.workbook import read_sheet  # openpyxl is slow to import

        table = _under_header(file, read_sheet(file))
    elif file.suffix in (*TABLE_SUFFIXES, ".txt"):
        table = _under_header(file, split_rows(file))
    else:
        raise InputError(f"Cannot read {file.name}: use a .txt, {', '.join(TABLE_SUFFIXES)} file.")
    if table.empty:
        raise InputError(f"{file.name} has no rows.")
    return table


def plain_text(file: File) -> str | None:
    """The text of a .txt file, unless it is a spreadsheet saved as tab-separated text."""
    if file.suffix != ".txt":
        return None
    text = file.text()
    is_table = any("\t" in line and is_named(line.split("\t")) for line in text[:10_000].split("\n")[:5])
    return None if is_table else text


def _under_header(file: File, rows: Rows) -> pd.DataFrame:
    numbered = [(number, row) for number, row in enumerate(rows, 1) if any(cell.strip() for cell in row)]
    if not numbered:
        raise InputError(f"{file.name} is empty.")
    body = numbered[header_index([row for _, row in numbered[:50]]) :]
    header = body.pop(0)[1] if is_header(body[0][1]) else [""] * len(body[0][1])
    width = len(header)
    file.check_shape(len(body), width)
    for number, row in body:
        if any(cell.strip() for cell in row[width:]):
            raise InputError(
                f"{file.name}, row {number}: {len(row)} cells under a header of {width}. "
                "Put quotation marks around text that holds the separator."
            )
    table = pd.DataFrame([row[:width] + [""] * (width - len(row)) for _, row in body], columns=range(width), dtype=str)
    names: dict[int, str] = {}
    for index, cell in enumerate(map(str.strip, header)):
        if cell or table[index].str.strip().any():
            names[index] = f"{cell}_{index + 1}" if cell in names.values() else cell or f"column_{index + 1}"
    return table[list(names)].rename(columns=names)
