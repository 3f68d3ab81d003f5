"""Any table file as a DataFrame of text cells, so that `NA` and `007` stay what they are."""

import io
import json
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from heedful.data.delimited import TEXT_COLUMNS, Rows, header_index, is_header, is_named, normal_name, split_rows
from heedful.data.files import File
from heedful.errors import InputError
from heedful.limits import MAX_CELLS, MAX_COLUMNS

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
    if table.empty:
        raise InputError(f"{file.name} has no rows.")
    return table


def is_plain_text(file: File) -> bool:
    """A .txt file, unless it is a spreadsheet saved as tab-separated text."""
    if file.suffix != ".txt":
        return False
    top = file.text()[:10_000].split("\n")[:5]
    return not any("\t" in line and is_named(line.split("\t")) for line in top)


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
    certain = [column for column in usual if normal_name(column) in TEXT_COLUMNS[: 4 if column in wordy else 1]]
    if len(found := certain[:1] or list({*usual[:1], *wordy})) == 1:
        return found[0]
    if table.shape[1] == 1:
        return table.columns[0]
    raise UnclearColumnError("It is unclear which column holds the text: name it (--text-column).", table.columns)


def numbers(cells: pd.Series) -> pd.Series:
    """A column as floats, with a decimal point or comma."""
    text = cells.str.strip().str.lower()
    text = text.mask(text.isin(_MISSING))
    text = text.str.replace("[ \xa0\u202f]([0-9]{3})", r"\1", regex=True)  # as in 1 401
    if text.str.contains(r"\d,\d{3}\.", na=False).any():  # 1,401.25
        text = text.str.replace(",", "")
    elif text.str.contains(r"\d\.\d{3},", na=False).any():  # 1.401,25
        text = text.str.replace(".", "")
    elif len(commas := text[text.str.contains(",", na=False)]) and commas.str.fullmatch(r"-?[1-9]\d{0,2},\d{3}").all():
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


def _check_shape(name: str, length: int, width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(f"{name} has {width:,} columns; the limit is {MAX_COLUMNS}.")
    if length * width > MAX_CELLS:
        raise InputError(f"{name} has more than {MAX_CELLS:,} cells. Remove the columns that you do not need.")


def _under_header(name: str, rows: Rows) -> pd.DataFrame:
    numbered = [(number, row) for number, row in enumerate(rows, 1) if any(cell.strip() for cell in row)]
    if not numbered:
        raise InputError(f"{name} is empty.")
    body = numbered[header_index([row for _, row in numbered[:50]]) :]
    header = body.pop(0)[1] if is_header(body[0][1]) else [""] * len(body[0][1])
    width = len(header)
    _check_shape(name, len(body), width)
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
    """The only sheet with content, or else the only one with a known column name."""
    import openpyxl

    file.archive()
    try:
        book = openpyxl.load_workbook(io.BytesIO(file.content), read_only=True, data_only=True)
        tops = {sheet: list(islice(_sheet_rows(file, sheet), 50)) for sheet in book.worksheets}
        filled = [sheet for sheet, top in tops.items() if top]
        named = [sheet for sheet in filled if is_named(tops[sheet][header_index(tops[sheet])])]
        if len(chosen := named or filled) > 1:
            titles = ", ".join(sheet.title for sheet in chosen)
            raise InputError(f"{file.name} has several sheets of data ({titles}). Put what you need on one.")
        rows = [row for sheet in chosen for row in _sheet_rows(file, sheet)]
    except (KeyError, OSError, SyntaxError, zipfile.BadZipFile) as error:
        raise InputError(f"{file.name} is damaged, or is not an Excel workbook.") from error
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows]


def _sheet_rows(file: File, sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs write a wrong size, which would cut rows off
    length = width = 0
    for values in sheet.iter_rows(values_only=True):
        row = [_cell(value) for value in values]
        while row and not row[-1]:
            row.pop()
        if row:
            length, width = length + 1, max(width, len(row))
            _check_shape(file.name, length, width)
            yield row


def _parquet(file: File) -> pd.DataFrame:
    try:
        names = pq.read_schema(io.BytesIO(file.content)).names
        parquet = pq.ParquetFile(io.BytesIO(file.content), read_dictionary=names)
        meta = parquet.metadata
        file.check_rows(meta.num_rows)
        _check_shape(file.name, meta.num_rows, len(names))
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
            _check_shape(file.name, len(records), len(columns))
    return pd.DataFrame(records, dtype=str).fillna("")


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, str]:
    cells: dict[str, str] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            cells |= _flat(value, f"{prefix}{key}.")
        else:
            cells[prefix + key.strip()] = _cell(value).encode().decode()  # refuses half a surrogate pair
    return cells
