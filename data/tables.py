"""Any table file as a DataFrame of text cells, so that `NA` and `007` stay what they are."""

import io
import json
import zipfile
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from heedful.data.delimited import KNOWN_COLUMNS, TEXT_COLUMNS, Rows, header_index, normal_name, split_rows
from heedful.data.files import File
from heedful.errors import InputError
from heedful.limits import MAX_COLUMNS

TABLE_SUFFIXES = (".csv", ".tsv", ".tok", ".xlsx", ".jsonl", ".parquet")
_MISSING = ["", "na", "n/a", "nan", "null", "none", ".", "-", "#n/a"]


class UnclearColumnError(InputError):
    """The front end should ask which of `columns` is meant."""

    def __init__(self, message: str, columns: Iterable[str]) -> None:
        self.columns = list(columns)
        super().__init__(f"{message} Its columns are: {', '.join(self.columns)}.")


def read_table(file: File) -> pd.DataFrame:
    if file.suffix == ".parquet":
        table = _parquet(file)
    elif file.suffix == ".jsonl":
        table = _json_lines(file)
    elif file.suffix == ".xlsx":
        table = _under_header(file.name, _sheet(file))
    elif file.suffix in (*TABLE_SUFFIXES, ".txt"):
        table = _under_header(file.name, split_rows(file.name, file.text()))
    else:
        raise InputError(f"Cannot read {file.name}: use a .txt, {', '.join(TABLE_SUFFIXES)} file.")
    _check_width(file.name, table.shape[1])
    if table.empty:
        raise InputError(f"{file.name} has no rows.")
    return table


def is_plain_text(file: File) -> bool:
    """A .txt file, unless it is a spreadsheet saved as tab-separated text."""
    if file.suffix != ".txt":
        return False
    top = file.text()[:10_000].split("\n")[:5]
    return not any("\t" in line and KNOWN_COLUMNS.intersection(map(normal_name, line.split("\t"))) for line in top)


def as_text_table(table: pa.Table) -> pd.DataFrame:
    return pd.DataFrame({name: list(map(_cell, table[name].to_pylist())) for name in table.column_names}, dtype=str)


def find_column(table: pd.DataFrame, names: Sequence[str]) -> str | None:
    """The column called by the first of `names` that there is, whatever its case and spaces."""
    columns = {normal_name(column): column for column in reversed(table.columns)}
    return next((columns[name] for name in map(normal_name, names) if name in columns), None)


def named_column(table: pd.DataFrame, name: str) -> str:
    if (column := find_column(table, [name])) is None:
        raise UnclearColumnError(f"The table has no column {name!r}.", table.columns)
    return column


def text_column(table: pd.DataFrame, name: str | None = None) -> str:
    """The named column; or else one with a usual name; or else the only one that holds sentences."""
    if name:
        return named_column(table, name)
    top = table.head(1000)
    wordy = [column for column in table if top[column].str.count(r"\S+").mean() >= 3]
    usual = [column for name in TEXT_COLUMNS if (column := find_column(table, [name]))]
    usual = [column for column in usual if top[column].str.contains(r"[^\d\s]").any()]  # "line" may count lines
    if found := [column for column in usual if column in wordy] or (wordy if len(wordy) == 1 else usual):
        return found[0]
    if table.shape[1] == 1:
        return table.columns[0]
    raise UnclearColumnError("It is unclear which column holds the text: name it (--text-column).", table.columns)


def numbers(cells: pd.Series) -> pd.Series:
    """A column as floats, with a decimal point or comma."""
    text = cells.str.strip().str.lower()
    text = text.mask(text.isin(_MISSING))
    commas = text[text.str.contains(",", na=False)]
    if len(commas) and commas.str.fullmatch(r"-?[1-9]\d{0,2},\d{3}(\.\d+)?").all():
        raise InputError(
            f"In column {cells.name!r}, the comma in {commas.iloc[0]} may mark decimals or thousands. "
            "Save the numbers with a decimal point and no thousands separator."
        )
    values = pd.to_numeric(text.str.replace(",", "."), errors="coerce").astype(float)
    if (bad := text.notna() & ~values.abs().lt(float("inf"))).any():
        raise InputError(f"Column {cells.name!r} should hold numbers, but one cell is {cells[bad].iloc[0]!r}.")
    return values


def _cell(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return ", ".join(map(_cell, value)) if isinstance(value, list) else str(value)


def _check_width(name: str, width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(f"{name} has {width:,} columns; the limit is {MAX_COLUMNS}.")


def _under_header(name: str, rows: Rows) -> pd.DataFrame:
    numbered = [(number, row) for number, row in enumerate(rows, 1) if any(cell.strip() for cell in row)]
    if not numbered:
        raise InputError(f"{name} is empty.")
    (_, header), *body = numbered[header_index([row for _, row in numbered[:50]]) :]
    width = len(header)
    _check_width(name, width)
    for number, row in body:
        if any(cell.strip() for cell in row[width:]):
            raise InputError(
                f"{name}, row {number}: {len(row)} cells under a header of {width}. "
                "Put quotation marks around text that holds the separator."
            )
    table = pd.DataFrame([row[:width] + [""] * (width - len(row)) for _, row in body], columns=range(width), dtype=str)
    names: dict[int, str] = {}
    for index, cell in enumerate(map(str.strip, header)):
        if cell or table[index].str.strip().any():
            names[index] = f"{cell}_{index + 1}" if cell in names.values() else cell or f"column_{index + 1}"
    return table[list(names)].rename(columns=names)


def _sheet(file: File) -> Rows:
    import openpyxl

    file.archive()
    rows: Rows = []
    try:
        for sheet in openpyxl.load_workbook(io.BytesIO(file.content), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs write a wrong size, which would cut rows off
            for row in sheet.iter_rows(values_only=True):
                rows.append([_cell(value) for value in row])
                while rows[-1] and not rows[-1][-1]:
                    rows[-1].pop()
                _check_width(file.name, len(rows[-1]))
                file.check_rows(len(rows))
            if any(rows):
                break
    except (KeyError, OSError, SyntaxError, zipfile.BadZipFile) as error:
        raise InputError(f"{file.name} is damaged, or is not an Excel workbook.") from error
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows]


def _parquet(file: File) -> pd.DataFrame:
    try:
        names = pq.read_schema(io.BytesIO(file.content)).names
        parquet = pq.ParquetFile(io.BytesIO(file.content), read_dictionary=names)
        meta = parquet.metadata
        file.check_rows(meta.num_rows)
        _check_width(file.name, len(names))
        file.check_unpacked(sum(meta.row_group(group).total_byte_size for group in range(meta.num_row_groups)))
        table = parquet.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{file.name} is damaged, or is not a Parquet file.") from error
    # One long value, stored once and repeated on every row, is small until it is spelled out.
    chunks = [chunk for column in table.columns for chunk in column.chunks if isinstance(chunk, pa.DictionaryArray)]
    lengths = [pa.compute.binary_length(chunk.dictionary).take(chunk.indices) for chunk in chunks]
    file.check_unpacked(sum(pa.compute.sum(length).as_py() or 0 for length in lengths))
    return as_text_table(table)


def _json_lines(file: File) -> pd.DataFrame:
    records, columns = [], set[str]()
    for number, line in enumerate(file.text().split("\n"), 1):
        if line.strip():
            try:
                records.append(_flat(json.loads(line)))
            except (ValueError, AttributeError, RecursionError) as error:
                raise InputError(f"{file.name}, line {number}: not a JSON object of valid text.") from error
            columns.update(records[-1])
            _check_width(file.name, len(columns))
    return pd.DataFrame(records, dtype=str).fillna("")


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, str]:
    cells: dict[str, str] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            cells |= _flat(value, f"{prefix}{key}.")
        else:
            cells[prefix + key.strip()] = _cell(value).encode().decode()  # refuses half a surrogate pair
    return cells
